package yamltree

import (
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// File is a parsed source.
type File struct {
	Source *Source
	// Documents holds the root of each document that is not empty.
	Documents []*Node
	// StartsEmpty is set if an empty document comes before them.
	StartsEmpty bool
	// Data is what Parse was given.
	Data []byte
}

// Error says why a source cannot be read.
type Error struct {
	Pos             Pos
	Message, Remedy string
	// OverLimit tells a source that is too large from one that is broken.
	OverLimit bool
}

func (e *Error) Error() string {
	pos := e.Pos.OnDisk()
	return fmt.Sprintf("%s:%d:%d: %s", pos.Source.Name, pos.Line, pos.Column, e.Message)
}

func limitError(pos Pos, message string) *Error {
	return &Error{Pos: pos, Message: message, Remedy: "check that this is a values file: real ones are far below the limit", OverLimit: true}
}

// Parse reads YAML or JSON in UTF-8 or UTF-16.
func Parse(name string, data []byte) (*File, *Error) {
	source, err := decode(name, data)
	if err != nil {
		return nil, err
	}
	file, err := parseSource(source)
	if err != nil {
		return nil, err
	}
	file.Data = data
	return file, nil
}

func parseSource(source *Source) (*File, *Error) {
	documents, linesRead, err := parseLines(source.lines)
	if err != nil {
		return nil, explainSyntax(source, linesRead, err)
	}
	file := &File{Source: source}
	r := resolver{source: source, anchored: map[*yaml.Node]resolved{}}
	for _, document := range documents {
		raw := document.Content[0]
		if raw.Kind == yaml.ScalarNode && raw.Value == "" && raw.Style == 0 {
			file.StartsEmpty = file.StartsEmpty || len(file.Documents) == 0
			continue
		}
		r.documentLine = document.Line
		root, err := r.resolve(raw, 0)
		if err != nil {
			return nil, err
		}
		file.Documents = append(file.Documents, root.node)
	}
	return file, nil
}

func parseLines(lines []string) (documents []*yaml.Node, linesRead int, err error) {
	reader := &lineReader{lines: lines}
	decoder := yaml.NewDecoder(reader)
	for {
		document := &yaml.Node{}
		switch err := decoder.Decode(document); {
		case errors.Is(err, io.EOF):
			return documents, reader.started, nil
		case err != nil:
			return nil, reader.started, err
		}
		documents = append(documents, document)
	}
}

// lineReader hands out a line at a time, so that we know how far the parser came.
type lineReader struct {
	lines   []string
	started int
	pending string
}

func (r *lineReader) Read(p []byte) (int, error) {
	if r.pending == "" {
		if r.started == len(r.lines) {
			return 0, io.EOF
		}
		r.pending = r.lines[r.started] + "\n"
		r.started++
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}
