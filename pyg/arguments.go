package pyg

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Choice is something that the tensors could not tell.
type Choice struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Origin Origin `json:"origin"`

	others []string // the values that it could also have
}

// Origin says where a Choice came from.
type Origin string

// The origins.
const (
	Given    Origin = "given"
	Metadata Origin = "metadata"
	Assumed  Origin = "assumed"
)

// The arguments that are lists, in JSON.
const (
	targetsKey, classesKey, featureNamesKey = "targets", "classes", "feature_names"
	featureMeanKey, featureDeviationKey     = "feature_mean", "feature_std"
	featureCentreKey, featureSpreadKey      = "feature_centre", "feature_spread"
	convsKey, normsKey                      = "convs", "norms"
)

func (o Options) given() map[string]string {
	given := map[string]string{}
	maps.Copy(given, o.Arguments)
	for name, list := range map[string][]string{targetsKey: o.Targets, classesKey: o.Classes, featureNamesKey: o.Features} {
		setList(given, name, list)
	}
	return given
}

func setList[T string | float64](arguments map[string]string, name string, list []T) {
	if len(list) > 0 {
		text, _ := json.Marshal(list) // a model's numbers are finite
		arguments[name] = string(text)
	}
}

// arguments looks values up, and records which it took.
type arguments struct {
	given, metadata map[string]string
	choices         []Choice
	err             error
}

func (a *arguments) failf(format string, args ...any) {
	if a.err == nil {
		a.err = fmt.Errorf(format, args...)
	}
}

// text returns an argument, or its usual value. It records no assumption of an empty one.
func (a *arguments) text(name, usual string) string {
	c := Choice{Name: name, Value: usual, Origin: Assumed}
	if value, ok := a.given[name]; ok {
		c.Value, c.Origin = value, Given
	} else if value, ok := a.metadata[name]; ok {
		c.Value, c.Origin = value, Metadata
	} else if usual == "" {
		return ""
	}
	a.choices = append(a.choices, c)
	return c.Value
}

// choose returns one of the values that we can compute, of which the first is the usual one.
func (a *arguments) choose(name string, values ...string) string {
	value := a.text(name, values[0])
	i := slices.IndexFunc(values, func(other string) bool { return spelling(other) == spelling(value) })
	if i < 0 {
		a.failf("%s=%.40s cannot be imported exactly; it must be %s", name, value, strings.Join(values, " or "))
		return values[0]
	}
	c := &a.choices[len(a.choices)-1]
	c.Value, c.others = values[i], slices.Delete(slices.Clone(values), i, i+1)
	return values[i]
}

// spelling makes Python's ways of writing one value alike: LeakyReLU and leaky_relu, 1e-05 and 0.00001.
func spelling(value string) string {
	if number, err := strconv.ParseFloat(value, 64); err == nil {
		return fmt.Sprint(number)
	}
	return strings.NewReplacer("_", "", "()", "", `"`, "", "null", "none", "add", "sum").Replace(strings.ToLower(value))
}

func (a *arguments) isTrue(name string) bool { return a.choose(name, "false", "true") == "true" }

// has reports whether an argument was given, or is in the metadata.
func (a *arguments) has(name string) bool { return a.given[name]+a.metadata[name] != "" }

// restrict is choose for an argument that is too rare to be worth a line when it is absent.
func (a *arguments) restrict(name string, values ...string) {
	if a.has(name) {
		a.choose(name, values...)
	}
}

// list returns nil if the argument is absent. It takes JSON, with or without the brackets, and names without quotes.
func list[T string | float64](a *arguments, name string, length int) (values []T) {
	text := a.text(name, "")
	if text == "" {
		return nil
	}
	if !strings.HasPrefix(text, "[") {
		if names, ok := any(&values).(*[]string); ok {
			*names = strings.Split(text, ",")
		}
		text = "[" + text + "]"
	}
	if values == nil && json.Unmarshal([]byte(text), &values) != nil {
		a.failf("%s must be a list in JSON, not %.40q", name, text)
		return nil
	}
	if length > 0 && len(values) != length {
		a.failf("%s lists %d, and the model has %d", name, len(values), length)
		return nil
	}
	return values
}

func (a *arguments) refuseUnusedArguments() {
	for _, name := range slices.Sorted(maps.Keys(a.given)) {
		if !slices.ContainsFunc(a.choices, func(c Choice) bool { return c.Name == name }) {
			a.failf("this model has no argument %.40q", name)
		}
	}
}
