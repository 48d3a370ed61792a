// Prints `file<TAB>target` for each URI of a directive, as the Dart runtime resolves it, in one package
// of the tree in the current folder:
//
//   dart --packages=PACKAGE/.dart_tool/package_config.json bench/oracles/dart.dart PACKAGE

import 'dart:io';
import 'dart:isolate';

// Only comments, annotations and other directives may stand before a directive.
final RegExp opening = RegExp(
  r'''\s+|//.*|#!.*|/\*[^]*?\*/|@\w+(?:\([^;]*?\)+)?|(?:library|part of)\b[^;]*;'''
  r'''|((?:import|export|part)\s+['"][^;]*;)''',
);
final RegExp quoted = RegExp(r'''(?<!==\s)['"]([^'"\s]+)['"]''');

Iterable<String> directives(String text) sync* {
  Match? match = opening.matchAsPrefix(text);
  for (; match != null; match = opening.matchAsPrefix(text, match.end)) {
    if (match[1] case final String directive) yield directive;
  }
}

Iterable<File> sources(Directory folder) sync* {
  for (final FileSystemEntity entry in folder.listSync()) {
    if (entry is File && entry.path.endsWith('.dart')) yield entry;
    if (entry is Directory && !File('${entry.path}/pubspec.yaml').existsSync()) {
      yield* sources(entry);
    }
  }
}

void main(List<String> arguments) {
  final int root = Directory.current.uri.toFilePath().length;
  String path(Uri uri) => uri.toFilePath().substring(root).replaceAll('//', '/');
  for (final File file in sources(Directory(arguments.single).absolute)) {
    for (final Match uri in directives(file.readAsStringSync()).expand(quoted.allMatches)) {
      final Uri? target = Isolate.resolvePackageUriSync(file.uri.resolve(uri[1]!));
      if (target != null && target.isScheme('file') && File.fromUri(target).existsSync()) {
        print('${path(file.uri)}\t${path(target)}');
      }
    }
  }
}
