// For the linter. The tests put adapter.go into a new project.
module adapter

go 1.24

require longarc v0.0.0

replace longarc => ../../../../../guest-adapters/sdk/go
