// Prints the imports of the Go module in the current folder as `file<TAB>folder<TAB>selectors`.
// `go list` resolves the packages, and go/parser tells a package's name from a local's.
//
//	go build -o oracle bench/oracles/go.go && (cd MODULE && "$OLDPWD/oracle")
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

type listed struct {
	Dir, ImportPath, Name string
	GoFiles               []string
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func selectors(file *ast.File, qualifier string) string {
	names := map[string]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if x, ok := selector.X.(*ast.Ident); ok && x.Name == qualifier && x.Obj == nil {
				names[selector.Sel.Name] = true
			}
		}
		return true
	})
	return strings.Join(slices.Sorted(maps.Keys(names)), ",")
}

func main() {
	root := must(os.Getwd())
	packages := map[string]listed{}
	output := must(exec.Command("go", "list", "-e", "-json", "./...").Output())
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var pkg listed
		must(0, decoder.Decode(&pkg))
		pkg.Dir = must(filepath.Rel(root, pkg.Dir))
		packages[pkg.ImportPath] = pkg
	}
	for _, pkg := range packages {
		for _, name := range pkg.GoFiles {
			path := filepath.Join(pkg.Dir, name)
			file := must(parser.ParseFile(token.NewFileSet(), path, nil, 0))
			for _, spec := range file.Imports {
				target, ok := packages[must(strconv.Unquote(spec.Path.Value))]
				if spec.Name != nil {
					target.Name = spec.Name.Name
				}
				if ok {
					fmt.Printf("%s\t%s\t%s\n", path, target.Dir, selectors(file, target.Name))
				}
			}
		}
	}
}
