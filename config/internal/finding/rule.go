package finding

// Rule names a kind of fault. The names are part of lint's output, and never change.
type Rule string

// The rules; docs/lint.md describes each.
const (
	Syntax           Rule = "syntax"
	OverLimit        Rule = "over-limit"
	UnknownKey       Rule = "unknown-key"
	WrongRelease     Rule = "wrong-release"
	WrongType        Rule = "wrong-type"
	WrongValue       Rule = "wrong-value"
	DuplicateKey     Rule = "duplicate-key"
	LaterDocument    Rule = "later-document"
	NullValue        Rule = "null-value"
	MissingValue     Rule = "missing-value"
	Conflict         Rule = "conflict"
	NoEffect         Rule = "no-effect"
	Unbounded        Rule = "unbounded"
	UnreadValues     Rule = "unread-values"
	UnknownRelease   Rule = "unknown-release"
	ClassesBothWays  Rule = "classes-both-ways"
	SchedulerNodes   Rule = "scheduler-needs-nodes"
	SnapshotPair     Rule = "snapshot-pair"
	SnapshotDeploy   Rule = "snapshot-controller"
	EmbeddedReplicas Rule = "embedded-database-replicas"
	ClaimsUnserved   Rule = "claims-unserved"
	SidecarConflict  Rule = "sidecar-conflict"
	SidecarPod       Rule = "sidecar-pod"
	SidecarRights    Rule = "sidecar-rights"
	SidecarScheduler Rule = "sidecar-scheduler"
	SidecarSecret    Rule = "sidecar-secret"
)

// Rules lists every rule.
func Rules() []Rule {
	return []Rule{
		Syntax, OverLimit, UnknownKey, WrongRelease, WrongType, WrongValue, DuplicateKey, LaterDocument, NullValue, MissingValue, Conflict, NoEffect, Unbounded, UnreadValues,
		UnknownRelease, ClassesBothWays, SchedulerNodes, SnapshotPair, SnapshotDeploy, EmbeddedReplicas, ClaimsUnserved, SidecarConflict, SidecarRights,
		SidecarPod, SidecarScheduler, SidecarSecret,
	}
}
