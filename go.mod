module github.com/graphfold/graphfold

go 1.26
