package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
)

// applyVariables returns a note for each variable that it will not obey.
func applyVariables(flags *pflag.FlagSet) (notes []string, err error) {
	// A variable left over in a shell must never consent to a deletion.
	consent := []string{"yes", "all", "retained", "tenant-gone", "replace", "restart-pods", "selector"}

	v := viper.NewWithOptions(viper.EnvKeyReplacer(strings.NewReplacer("-", "_")))
	v.SetEnvPrefix("volbridge")
	v.AutomaticEnv()
	if err := v.BindPFlags(flags); err != nil {
		return nil, err
	}
	flags.VisitAll(func(flag *pflag.Flag) {
		if err != nil || flag.Changed || flag.Name == "help" || !v.IsSet(flag.Name) {
			return
		}
		variable := "VOLBRIDGE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if slices.Contains(consent, flag.Name) {
			notes = append(notes, fmt.Sprintf("%s is ignored: give --%s on the command line", variable, flag.Name))
		} else if setErr := flags.Set(flag.Name, v.GetString(flag.Name)); setErr != nil {
			err = usageErrorf("%s: %w", variable, setErr)
		}
	})
	return notes, err
}
