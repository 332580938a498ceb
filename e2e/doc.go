// Package e2e tests the volbridge binary from outside, between real control planes. See docs/lab.md.
package e2e
