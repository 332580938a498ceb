package lab

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

// labUser is the lab itself: Plane.Client, the controller manager and the provisioner.
const labUser = "lab"

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules:
  - level: None
    users: [` + labUser + `, "system:apiserver"]
  - level: Metadata
`

// Request is an answered API request.
type Request struct {
	Verb string
	// Resource includes the subresource, as in "persistentvolumes/status".
	Resource  string
	Namespace string
	Name      string
	Code      int
	DryRun    bool
	// Took is how long the server needed.
	Took time.Duration
}

func (r Request) String() string {
	return fmt.Sprintf("%s %s %s: %d", r.Verb, r.Resource, path.Join(r.Namespace, r.Name), r.Code)
}

// IsWrite says whether the request tried to change something, be it refused or not.
func (r Request) IsWrite() bool {
	changes := slices.Contains([]string{"create", "update", "patch", "delete", "deletecollection"}, r.Verb)
	// Access and token reviews are questions, though they are posted.
	return changes && !r.DryRun && !strings.HasSuffix(r.Resource, "reviews")
}

// IsSyncWrite is IsWrite without the heartbeat on the leases, which goes on whether or not there is anything to sync.
func (r Request) IsSyncWrite() bool { return r.IsWrite() && r.Resource != "leases" }

// Writes returns the user's writes since the plane first started, oldest first.
func (p *Plane) Writes(user string) ([]Request, error) {
	requests, err := p.Requests(user)
	return slices.DeleteFunc(requests, func(r Request) bool { return !r.IsWrite() }), err
}

// Requests returns the user's finished requests since the plane first started, oldest first.
func (p *Plane) Requests(user string) ([]Request, error) {
	log, err := os.ReadFile(p.path(auditLogFile))
	if err != nil {
		return nil, err
	}
	quotedUser := fmt.Appendf(nil, "%q", user)
	var requests []Request
	for line := range bytes.Lines(log) {
		// The last line may still be on its way.
		if !bytes.HasSuffix(line, []byte("\n")) || !bytes.Contains(line, quotedUser) {
			continue
		}
		var event auditEvent
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("read the %s's audit log: %w", p, err)
		}
		if event.User.Username == user {
			requests = append(requests, event.request())
		}
	}
	return requests, nil
}

// auditEvent is the part of an audit.k8s.io/v1 Event that we read.
type auditEvent struct {
	Verb           string
	RequestURI     string
	User           struct{ Username string }
	ObjectRef      struct{ Resource, Subresource, Namespace, Name string }
	ResponseStatus struct{ Code int }

	RequestReceivedTimestamp, StageTimestamp time.Time
}

func (e auditEvent) request() Request {
	return Request{
		Verb:      e.Verb,
		Resource:  path.Join(e.ObjectRef.Resource, e.ObjectRef.Subresource),
		Namespace: e.ObjectRef.Namespace,
		Name:      e.ObjectRef.Name,
		Code:      e.ResponseStatus.Code,
		DryRun:    strings.Contains(e.RequestURI, "dryRun="),
		Took:      e.StageTimestamp.Sub(e.RequestReceivedTimestamp),
	}
}
