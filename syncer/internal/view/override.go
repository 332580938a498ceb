package view

// Override is a field that a cluster would not keep as we wrote it, because of a mutating webhook or a controller.
type Override struct {
	// Path is as in spec.capacity.storage, or metadata.labels[team].
	Path string
	// Sent and Got are Go literals. They are "" for a field that is absent.
	Sent, Got string
}
