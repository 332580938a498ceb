package lab

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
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
	// Selects says that a list or a watch has a selector.
	Selects bool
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
	p.audit.mu.Lock()
	defer p.audit.mu.Unlock()
	if err := p.audit.catchUp(p.path(auditLogFile)); err != nil {
		return nil, fmt.Errorf("read the %s's audit log: %w", p, err)
	}
	return slices.Clone(p.audit.byUser[user]), nil
}

// auditLog is what has been read of a plane's audit log. Tests poll it, so each line is read only once.
type auditLog struct {
	mu     sync.Mutex
	offset int64
	byUser map[string][]Request
}

func (a *auditLog) catchUp(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(a.offset, io.SeekStart); err != nil {
		return err
	}
	news, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	if a.byUser == nil {
		a.byUser = map[string][]Request{}
	}
	// The last line may still be on its way.
	for line := range bytes.Lines(news[:bytes.LastIndexByte(news, '\n')+1]) {
		var event auditEvent
		if err := json.Unmarshal(line, &event); err != nil {
			return err
		}
		a.byUser[event.User.Username] = append(a.byUser[event.User.Username], event.request())
		a.offset += int64(len(line))
	}
	return nil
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
		Selects:   strings.Contains(e.RequestURI, "Selector="),
		Took:      e.StageTimestamp.Sub(e.RequestReceivedTimestamp),
	}
}
