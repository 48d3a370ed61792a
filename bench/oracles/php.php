<?php
// Prints `file<TAB>target` for each class and function that PHP-Parser's NameResolver finds in the
// tree in the current folder. It needs Debian's php-parser.

declare(strict_types=1);

require 'PhpParser/autoload.php';

use PhpParser\{Node, NodeFinder, NodeTraverser, ParserFactory};
use PhpParser\NodeVisitor\NameResolver;

$parser = (new ParserFactory())->create(ParserFactory::PREFER_PHP7);
[$declared, $named] = [[], []];
foreach (new RecursiveIteratorIterator(new RecursiveDirectoryIterator('.')) as $entry) {
    if ($entry->getExtension() !== 'php' || !$entry->isFile()) {
        continue;
    }
    $file = substr($entry->getPathname(), 2);
    $traverser = new NodeTraverser();
    $traverser->addVisitor(new NameResolver());
    try {
        $nodes = $traverser->traverse($parser->parse(file_get_contents($file)));
    } catch (PhpParser\Error) {
        continue;
    }
    foreach ((new NodeFinder())->find($nodes, fn (Node $node): bool => true) as $node) {
        $names = [];
        if ($node instanceof Node\Stmt\ClassLike || $node instanceof Node\Stmt\Function_) {
            $suffix = $node instanceof Node\Stmt\Function_ ? '()' : '';
            $declared[strtolower(($node->namespacedName ?? '') . $suffix)][] = $file;
        } elseif ($node instanceof Node\Expr\FuncCall && $node->name instanceof Node\Name) {
            $names = ["{$node->name}()", $node->name->getAttribute('namespacedName') . '()'];
            $node->name->setAttribute('isFunction', true);
        } elseif ($node instanceof Node\Name\FullyQualified && !$node->getAttribute('isFunction')) {
            $names = ["$node"];
        } elseif ($node instanceof Node\Stmt\Use_ || $node instanceof Node\Stmt\GroupUse) {
            $prefix = isset($node->prefix) ? "{$node->prefix}\\" : '';
            $suffix = $node->type === Node\Stmt\Use_::TYPE_FUNCTION ? '()' : '';
            $names = array_map(fn (Node $use): string => $prefix . $use->name . $suffix, $node->uses);
        }
        foreach ($names as $name) {
            $named[$file][strtolower($name)] = true;
        }
    }
}
foreach ($named as $file => $names) {
    foreach (array_intersect_key($declared, $names) as $targets) {
        foreach (array_diff($targets, [$file]) as $target) {
            echo "$file\t$target\n";
        }
    }
}
