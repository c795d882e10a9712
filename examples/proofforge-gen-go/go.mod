module proofforge-gen-go

go 1.22
