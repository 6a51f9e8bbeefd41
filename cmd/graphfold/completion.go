package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/graphfold/graphfold/nn"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

// completeCall is how the scripts ask the program, so that they never go stale. Where it offers nothing, they offer files.
const completeCall = "__complete"

var completionScripts = map[string]string{
	"bash": `_graphfold() {
	COMPREPLY=($("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _graphfold graphfold
`,
	"zsh": `#compdef graphfold
_graphfold() {
	local -a offers=($("$words[1]" __complete "${(@)words[2,CURRENT]}" 2>/dev/null))
	if (($#offers)); then compadd -a offers; else _files; fi
}
if [[ $funcstack[1] == _graphfold ]]; then _graphfold; else compdef _graphfold graphfold; fi
`,
	"fish": `function __graphfold_offers
	set -l current (commandline -ct)
	set -l words (commandline -opc)
	set -l offers (graphfold __complete $words[2..] "$current" 2>/dev/null)
	if set -q offers[1]; printf '%s\n' $offers; else; __fish_complete_path "$current"; end
end
complete -c graphfold -f -a '(__graphfold_offers)'
`,
}

func (c *completionCommand) Run() error {
	_, err := fmt.Print(completionScripts[c.Shell])
	return err
}

// printCompletions lists what the last of the words, which may be empty, can grow into.
func printCompletions(root *kong.Node, words []string) error {
	typed := words[len(words)-1]
	for _, offer := range offers(root, words[:len(words)-1], typed) {
		if strings.HasPrefix(offer, typed) {
			if _, err := fmt.Println(offer); err != nil {
				return err
			}
		}
	}
	return nil
}

func offers(node *kong.Node, before []string, typed string) (all []string) {
	if i := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return slices.Index(before, child.Name) == 0 }); i >= 0 {
		node = node.Children[i]
	}
	for _, flag := range slices.Concat(node.AllFlags(true)...) {
		name := "--" + flag.Name
		if len(before) > 0 && before[len(before)-1] == name && !flag.IsBool() {
			if flag.Name == "model" {
				return nn.Models
			}
			return enumerated(flag.Value)
		}
		if all = append(all, name); flag.Tag.Negatable != "" {
			all = append(all, "--no-"+flag.Name)
		}
	}
	if strings.HasPrefix(typed, "-") {
		return all
	}
	all = nil
	for _, child := range node.Children {
		all = append(all, child.Name)
	}
	for _, positional := range node.Positional {
		all = append(all, enumerated(positional)...)
	}
	return all
}

func enumerated(v *kong.Value) []string {
	return slices.DeleteFunc(v.EnumSlice(), func(value string) bool { return value == "" })
}
