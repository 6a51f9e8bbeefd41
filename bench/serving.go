//go:build linux

package main

type servingCommand struct{}
