package inspect

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/volbridge/volbridge/config/words"
)

// The formats other than text, which are kubectl's. Its Go templates are not among them: text/template makes the linker keep
// every unused method, and each sidecar would pay for that.
const (
	Wide     = "wide"
	JSON     = "json"
	YAML     = "yaml"
	Name     = "name"
	JSONPath = "jsonpath"
)

// Output says where and how reports are printed.
type Output struct {
	// Writer gets the report, and Aside what a script must not take for a part of it.
	Writer, Aside    io.Writer
	Format           string
	Color, NoHeaders bool

	path *printers.JSONPathPrinter
}

// SetFormat takes the value of kubectl's --output.
func (o *Output) SetFormat(value string) (err error) {
	format, template, _ := strings.Cut(value, "=")
	switch o.Format = value; format {
	case JSONPath + "-file":
		text, err := os.ReadFile(template)
		if err != nil {
			return err
		}
		template = string(text)
	case JSONPath, JSONPath + "-as-json":
	default:
		return nil
	}
	if o.Format = JSONPath; template == "" {
		return errors.New("jsonpath needs a template, as in -o jsonpath='{.items[*].name}'")
	}
	if o.path, err = printers.NewJSONPathPrinter(template); err != nil {
		return fmt.Errorf("parsing the jsonpath %s: %w", template, err)
	}
	o.path.AllowMissingKeys(true)
	o.path.EnableJSONOutput(format == JSONPath+"-as-json")
	return nil
}

// IsForPrograms reports whether nothing but the report may go to Writer.
func (o Output) IsForPrograms() bool { return o.isDocument() || o.Format == Name || o.NoHeaders }

func (o Output) isDocument() bool {
	return o.Format == JSON || o.Format == YAML || o.Format == JSONPath
}

// Report is the answer to a command.
type Report interface {
	writeText(*printer)
	// objects are what -o name prints.
	objects() []identity
}

// Print prints a report.
func (o Output) Print(report Report) error {
	if o.isDocument() {
		return o.printDocument(report, false)
	}
	p := o.newPrinter()
	if o.Format == Name {
		p.names(report.objects())
	} else {
		report.writeText(p)
	}
	return p.Flush()
}

func (p *printer) names(objects []identity) {
	for _, id := range objects {
		if id.of == nil {
			p.line(strings.TrimPrefix(strings.ToLower(string(id.Kind))+"/"+id.Name, "/"))
			continue
		}
		obj := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: words.Printable(id.Name)}}
		obj.APIVersion, obj.Kind = strings.TrimPrefix(id.of.Group+"/v1", "/"), string(id.Kind)
		_ = (&printers.NamePrinter{}).PrintObj(obj, p.buffer) // The buffer keeps its error for Flush.
	}
}

func (o Output) printPath(jsonText string) error {
	var document unstructured.Unstructured
	var text strings.Builder
	decoder := json.NewDecoder(strings.NewReader(jsonText))
	decoder.UseNumber()
	if err := decoder.Decode(&document.Object); err != nil {
		return err
	}
	if err := o.path.PrintObj(&document, &text); err != nil {
		return err
	}
	_, err := io.WriteString(o.Writer, words.Escape(text.String(), func(r rune) string {
		if r == '\t' {
			return "\t"
		}
		return jsonEscape(r)
	}))
	return err
}
