// Prints `file<TAB>target` for each URI of a directive, as the Dart runtime resolves it, in the tree in
// the current folder:
//
//   dart --packages=.dart_tool/package_config.json bench/oracles/dart.dart

import 'dart:io';
import 'dart:isolate';

final RegExp directive = RegExp(r'''^(?:import|export|part)\s+['"][^;]*;''', multiLine: true);
final RegExp quoted = RegExp(r'''(?<!==\s)['"]([^'"\s]+)['"]''');

void main() {
  final String root = Directory.current.uri.toFilePath();
  final Iterable<File> files = Directory.current.listSync(recursive: true).whereType<File>();
  for (final File file in files.where((it) => it.path.endsWith('.dart'))) {
    for (final Match statement in directive.allMatches(file.readAsStringSync())) {
      for (final Match uri in quoted.allMatches(statement[0]!)) {
        final Uri? target = Isolate.resolvePackageUriSync(file.uri.resolve(uri[1]!));
        if (target != null && target.isScheme('file') && File.fromUri(target).existsSync()) {
          print('${file.path.substring(root.length)}\t${target.toFilePath().substring(root.length)}');
        }
      }
    }
  }
}
