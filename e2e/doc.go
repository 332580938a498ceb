// Package e2e tests the volbridge binary from outside, between real control planes. See docs/contributing/lab.md.
package e2e
