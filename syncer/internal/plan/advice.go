package plan

import "regexp"

// hostCommand matches a command in a remedy that cannot do without the host namespace, up to its closing quote.
var hostCommand = regexp.MustCompile("`volbridge (recover|prune|handover|release)\\b[^`]*")

// Typeable returns the verdict with each command in its remedy complete, for someone whose current context is the host.
func (v Verdict) Typeable(hostNamespace string) Verdict {
	if hostNamespace != "" && v.Remedy != "" {
		v.Remedy = hostCommand.ReplaceAllString(v.Remedy, "$0 --host-namespace "+hostNamespace)
	}
	return v
}
