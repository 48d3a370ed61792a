// Prints `file<TAB>target` for each import that names a declaration of the tree in the current
// folder. The Kotlin compiler's own parser reads the files:
//
//   java -cp KOTLIN/lib/kotlin-compiler.jar bench/oracles/kotlin.java

import com.intellij.openapi.util.Disposer;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.config.*;
import org.jetbrains.kotlin.psi.*;

class Oracle {
    public static void main(String[] arguments) throws Exception {
        var configuration = new CompilerConfiguration();
        var environment = KotlinCoreEnvironment.createForProduction(
                Disposer.newDisposable(), configuration, EnvironmentConfigFiles.JVM_CONFIG_FILES);
        var factory = new KtPsiFactory(environment.getProject(), false);
        var declared = new HashMap<String, Set<Path>>();
        var imported = new TreeMap<Path, List<String>>();
        for (var path : Files.walk(Path.of("")).filter(Files::isRegularFile).toList()) {
            var name = path.getFileName().toString();
            if (name.endsWith(".java")) {
                var header = Pattern.compile("(?m)^package (.*);").matcher(Files.readString(path));
                if (header.find()) {
                    declared.computeIfAbsent(header.group(1) + "." + name.replace(".java", ""), it -> new TreeSet<>()).add(path);
                }
            } else if (name.endsWith(".kt")) {
                var file = factory.createFile(name, Files.readString(path).replace("\r", ""));
                for (var it : file.getDeclarations()) {
                    if (!it.hasModifier(org.jetbrains.kotlin.lexer.KtTokens.PRIVATE_KEYWORD)) {
                        declared.computeIfAbsent(file.getPackageFqName() + "." + it.getName(), key -> new TreeSet<>()).add(path);
                    }
                }
                imported.put(path, file.getImportDirectives().stream().map(it -> "" + it.getImportedFqName()).toList());
            }
        }
        imported.forEach((path, names) -> {
            for (var name : names) {
                while (!declared.containsKey(name) && name.contains(".")) {
                    name = name.substring(0, name.lastIndexOf('.'));
                }
                declared.getOrDefault(name, Set.of()).forEach(target -> System.out.println(path + "\t" + target));
            }
        });
        System.exit(0);
    }
}
