package doctor

import (
	"fmt"
	"slices"
	"strings"

	"joorsync/internal/config"
)

// demo has a finding only if some of the settings are the demo's.
func (d doctor) demo() []Finding {
	names, all := d.Environment.FromDemo()
	switch {
	case names == nil:
		return nil
	case all:
		return []Finding{warned("these are the demo's settings, so JOOR is simulated", "For a real catalog, "+config.DemoRemedy+".").as("demo")}
	}
	return []Finding{failed(fmt.Errorf("these settings are left from the demo: %s", strings.Join(names, " ")),
		"joorsync does not start with them: "+config.DemoRemedy+".").as("demo")}
}

// quotes has a finding only if a value has quotes around it. It shows no value.
func (d doctor) quotes(accounts []config.Account) []Finding {
	names := d.Environment.Quoted()
	for _, a := range accounts {
		for _, entry := range config.Catalog {
			if _, quoted := config.Unquote(a.Get(entry.Key)); quoted && a.Source(entry.Key) == config.FromStore {
				names = append(names, "the stored "+a.Name+"/"+string(entry.Key))
			}
		}
	}
	if names == nil {
		return nil
	}
	f := warned("quotes are part of the value of "+strings.Join(names, ", "),
		"Remove them where the value is set. A shell drops the quotes of an environment file, but docker run --env-file and others keep them.")
	// A password may really have quotes. If not, the check that uses it fails.
	if slices.ContainsFunc(names, func(name string) bool { return !strings.HasSuffix(name, "PASSWORD") }) {
		f.Status = Fail
	}
	return []Finding{f.as("quotes")}
}
