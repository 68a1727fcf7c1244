package config

import "reflect"

// Variable describes one field of Settings.
type Variable struct{ Name, Default, Meaning string }

// Variables lists the process-wide settings, for the reference and for tests.
func Variables() []Variable {
	var variables []Variable
	for field := range reflect.TypeFor[Settings]().Fields() {
		if name := field.Tag.Get("env"); name != "-" {
			variables = append(variables, Variable{name, field.Tag.Get("envDefault"), field.Tag.Get("help")})
		}
	}
	return variables
}

func variableOf(fieldName string) string {
	field, _ := reflect.TypeFor[Settings]().FieldByName(fieldName)
	return field.Tag.Get("env")
}
