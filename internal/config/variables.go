package config

import "reflect"

// Variable describes one field of Settings.
type Variable struct{ Name, Default, Meaning string }

// Variables lists the process-wide settings, for the reference and for tests.
func Variables() []Variable {
	var variables []Variable
	for field := range reflect.TypeFor[Settings]().Fields() {
		if v := variableOf(field.Name); v.Name != "-" {
			variables = append(variables, v)
		}
	}
	return variables
}

func variableOf(fieldName string) Variable {
	field, _ := reflect.TypeFor[Settings]().FieldByName(fieldName)
	return Variable{field.Tag.Get("env"), field.Tag.Get("envDefault"), field.Tag.Get("help")}
}
