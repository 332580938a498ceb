package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
)

func serves(url string, lines ...string) func(context.Context) error {
	return func(ctx context.Context) error {
		page, err := scrape(ctx, url)
		for _, line := range lines {
			if err == nil && !strings.Contains(page, "\n"+line+"\n") {
				return fmt.Errorf("want %s among %q", line, regexp.MustCompile(`(?m)^volbridge_.*`).FindAllString(page, -1))
			}
		}
		return err
	}
}

// servesWhatAlertsName checks that each metric in the chart's alerts is a real one.
func servesWhatAlertsName(url, template string) func(context.Context) error {
	return func(ctx context.Context) error {
		rules, readErr := os.ReadFile("../charts/volbridge/templates/" + template)
		page, scrapeErr := scrape(ctx, url)
		errs := []error{readErr, scrapeErr}
		for _, name := range regexp.MustCompile(`volbridge_\w+`).FindAllString(string(rules), -1) {
			errs = append(errs, same(name+" is served", strings.Contains(page, "# TYPE "+name+" "), true))
		}
		return errors.Join(errs...)
	}
}

func scrape(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	return string(page), err
}
