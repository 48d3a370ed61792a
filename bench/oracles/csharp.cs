// Prints `file<TAB>target` for each type and extension method that Roslyn binds a name to, in the
// tree in the current folder. All files are one compilation, on the runtime's own library.

using System;
using System.IO;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var paths = Directory.EnumerateFiles(".", "*.cs", SearchOption.AllDirectories);
var trees = paths.Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), path: path[2..])).ToList();
var implicitUsings = CSharpSyntaxTree.ParseText(
    "global using System; global using System.Collections.Generic; global using System.Linq; global using System.Threading.Tasks;");
var library = Directory.EnumerateFiles(Path.GetDirectoryName(typeof(object).Assembly.Location)!, "System*.dll")
    .Where(path => !path.Contains(".Native")).Select(path => MetadataReference.CreateFromFile(path));
var compilation = CSharpCompilation.Create("all", trees.Append(implicitUsings), library);
foreach (var tree in trees)
{
    var model = compilation.GetSemanticModel(tree);
    var names = tree.GetRoot().DescendantNodes().OfType<SimpleNameSyntax>().Where(name => !name.IsVar);
    var targets = names.SelectMany(name =>
    {
        var info = model.GetSymbolInfo(name);
        var symbol = info.Symbol ?? (info.CandidateSymbols.Length == 1 ? info.CandidateSymbols[0] : null);
        if (symbol is IMethodSymbol { MethodKind: MethodKind.Constructor } constructor) symbol = constructor.ContainingType;
        while (symbol is INamedTypeSymbol { ContainingType: { } outer }) symbol = outer;
        var counts = symbol is INamedTypeSymbol or IMethodSymbol { MethodKind: MethodKind.ReducedExtension };
        var files = counts ? symbol!.DeclaringSyntaxReferences.Select(it => it.SyntaxTree.FilePath).ToList() : [];
        return files.Contains(tree.FilePath) ? [] : files;
    });
    foreach (var target in targets.Distinct()) Console.WriteLine($"{tree.FilePath}\t{target}");
}
