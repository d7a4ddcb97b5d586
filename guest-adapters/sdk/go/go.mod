module longarc

go 1.24
