package asset

import (
	"fmt"
	"strings"
)

type function struct {
	name       string
	parameters []parameter
	// run gets one parsed argument for each parameter.
	run func(state State, args [][]byte) ([]byte, error)
}

// Invoke runs the function that args[0] names on the arguments after it.
func Invoke(state State, args [][]byte) ([]byte, error) {
	name := ""
	if len(args) > 0 {
		name = string(args[0])
	}
	for _, f := range functions {
		if f.name == name {
			return f.call(state, args[1:])
		}
	}
	return nil, fmt.Errorf("unknown function %.64q; use one of %s", name, functionNames())
}

func (f function) call(state State, args [][]byte) ([]byte, error) {
	if len(args) != len(f.parameters) {
		return nil, fmt.Errorf("wrong number of arguments (%d); usage: %s", len(args), f.usage())
	}
	parsed := make([][]byte, len(args))
	for i, p := range f.parameters {
		var err error
		if parsed[i], err = p.parse(args[i]); err != nil {
			return nil, fmt.Errorf("%s %w", p.name, err)
		}
	}
	return f.run(state, parsed)
}

func (f function) usage() string {
	words := []string{f.name}
	for _, p := range f.parameters {
		words = append(words, p.name)
	}
	return strings.Join(words, " ")
}

func functionNames() string {
	var names []string
	for _, f := range functions {
		names = append(names, f.name)
	}
	return strings.Join(names, ", ")
}
