// Prints `file<TAB>target` for each type that javac finds in an import or a qualified name, or
// through a wildcard, in the tree in the current folder. The arguments go to javac:
//
//   java bench/oracles/java.java --patch-module jdk.compiler=.

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.tools.*;

class Oracle {
    static final Path ROOT = Path.of("").toAbsolutePath();

    static Path pathOf(CompilationUnitTree unit) {
        return ROOT.relativize(Path.of(unit.getSourceFile().toUri()));
    }

    public static void main(String[] options) throws Exception {
        var compiler = ToolProvider.getSystemJavaCompiler();
        var sources = Files.walk(ROOT).filter(path -> path.toString().endsWith(".java")).toList();
        var files = compiler.getStandardFileManager(null, null, null).getJavaFileObjectsFromPaths(sources);
        var task = (JavacTask) compiler.getTask(null, null, problem -> {}, List.of(options), null, files);
        var units = task.parse();
        task.analyze();
        var edges = new TreeSet<String>();
        for (var unit : units) {
            new Scanner(Trees.instance(task), unit, edges).scan(unit, null);
        }
        edges.forEach(System.out::println);
    }

    static class Scanner extends TreePathScanner<Void, Void> {
        final Trees trees;
        final CompilationUnitTree unit;
        final Set<String> edges;

        Scanner(Trees trees, CompilationUnitTree unit, Set<String> edges) {
            this.trees = trees;
            this.unit = unit;
            this.edges = edges;
        }

        /** Only what is written counts, not the types that javac fills in for `var` and lambdas. */
        void note(boolean needsOtherPackage) {
            if (trees.getSourcePositions().getEndPosition(unit, getCurrentPath().getLeaf()) > 0
                    && trees.getElement(getCurrentPath()) instanceof TypeElement type
                    && type.getEnclosingElement() instanceof PackageElement home
                    && !(needsOtherPackage && home.toString().equals(String.valueOf(unit.getPackageName())))
                    && trees.getPath(type) != null) {
                edges.add(pathOf(unit) + "\t" + pathOf(trees.getPath(type).getCompilationUnit()));
            }
        }

        @Override
        public Void visitIdentifier(IdentifierTree node, Void unused) {
            note(true);
            return null;
        }

        @Override
        public Void visitMemberSelect(MemberSelectTree node, Void unused) {
            note(false);
            return super.visitMemberSelect(node, unused);
        }
    }
}
