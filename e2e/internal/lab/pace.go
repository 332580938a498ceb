package lab

import "time"

// pace is how a lab's planes trade likeness to a real cluster for time.
type pace struct {
	// binderResync is how often a volume binder goes over everything again. Some bindings wait for that.
	binderResync time.Duration
	// fairness is the API server's flow control.
	fairness    bool
	environment []string
}

// hurried spends memory to save CPU, of which starting planes takes most.
func hurried() pace {
	return pace{binderResync: 2 * time.Second, environment: []string{"GOGC=400"}}
}

// ordinary is Kubernetes' own defaults.
func ordinary() pace {
	return pace{binderResync: 15 * time.Second, fairness: true, environment: []string{}}
}
