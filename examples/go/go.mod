module adapter

go 1.24

require longarc v0.0.0

replace longarc => ./sdk
