package main

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cuda/kernel"
)

var constants = map[string]any{
	"RowAlign": backend.Align, "Threads": kernel.Threads, "TagLast": kernel.TagLast, "TagSelf": kernel.TagSelf, "TagEmpty": kernel.TagEmpty, "TagBits": kernel.TagBits,
	"AffineScale": backend.AffineScale, "AffineShift": backend.AffineShift, "AffineMean": backend.AffineMean,
	"AffineInverseDeviation": backend.AffineInverseDeviation, "AffineShare": backend.AffineShare,
	"NormEpsilon": backend.NormEpsilon, "NormMomentum": backend.NormMomentum,
	"BinaryCrossEntropy": backend.BinaryCrossEntropy, "CrossEntropy": backend.CrossEntropy, "SquaredError": backend.SquaredError,
}

// cTypes gains each struct as it is declared.
var cTypes = map[string]string{
	"int32": "int", "uint32": "unsigned", "int64": "long long", "uint64": "unsigned long long", "float32": "float",
	"Cells": "void*", "Floats": "float*", "Ints": "const int*", "Entries": "const Entry*", "Tasks": "const Task*",
}

func header() []byte {
	var out bytes.Buffer
	out.WriteString("// Code generated from args.go by gen. DO NOT EDIT.\n#pragma once\n\n")
	for _, name := range slices.Sorted(maps.Keys(constants)) {
		fmt.Fprintf(&out, "constexpr auto %s = %v;\n", name, constants[name])
	}
	for _, value := range append([]any{kernel.Entry{}, kernel.Task{}}, kernel.All...) {
		declare(&out, reflect.TypeOf(value))
	}
	out.WriteString("\n#define EACH_KERNEL(X)")
	for _, value := range kernel.All {
		fmt.Fprintf(&out, " X(%s)", reflect.TypeOf(value).Name())
	}
	return append(out.Bytes(), '\n')
}

func declare(out *bytes.Buffer, t reflect.Type) string {
	if name, ok := cTypes[t.Name()]; ok {
		return name
	}
	var fields strings.Builder
	for field := range t.Fields() {
		fmt.Fprintf(&fields, "  %s %s;\n", declare(out, field.Type), strings.ToLower(field.Name[:1])+field.Name[1:])
	}
	fmt.Fprintf(out, "\nstruct %[1]s {\n%[2]s};\nstatic_assert(sizeof(%[1]s) == %[3]d, \"as in Go\");\n", t.Name(), &fields, t.Size())
	cTypes[t.Name()] = t.Name()
	return t.Name()
}
