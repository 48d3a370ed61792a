# frozen_string_literal: true

# Prints `file<TAB>target<TAB>name` for each constant, association and required file in `app/` and
# `lib/` of the tree in the current folder. Prism parses, Ruby orders the ancestors, and Active Support
# inflects. As in Zeitwerk, a constant belongs to the file whose path spells it. It needs Ruby 3.3.
# The arguments are further folders.

CORE = Object.constants.map(&:to_s).freeze

require "prism"
require "active_support/inflector"

Use = Struct.new(:file, :nesting, :name, :role)
USES = []
FILES = Hash.new { |all, name| all[name] = [] }
MODULES = Hash.new { |all, name| all[name] = Module.new.set_temporary_name("of #{name}") }
ASSOCIATIONS = %i[belongs_to has_one has_many has_and_belongs_to_many].freeze

def join(outer, name) = name.start_with?("::") ? name[2..] : [outer, name].compact.join("::")

def constant(node) = node&.slice&.[](/\A(::)?[A-Z]\w*(::[A-Z]\w*)*\z/)

def define(name, file)
  name.split("::").inject(nil) { |outer, part| join(outer, part).tap { |prefix| FILES[prefix] } }
  FILES[name] |= [file] if file
end

def association(call)
  first, *, last = call.arguments.arguments
  pairs = last.respond_to?(:elements) ? last.elements.grep(Prism::AssocNode) : []
  options = pairs.to_h { |pair| [pair.key.slice.delete(":"), pair.value] }
  return options["class_name"].then { |it| it.unescaped if it.respond_to?(:unescaped) } if options["class_name"]
  return if !first.respond_to?(:unescaped) || options.keys.intersect?(%w[polymorphic source source_type])

  call.name.end_with?("many") ? first.unescaped.classify : first.unescaped.camelize
end

def read_call(call, file, nesting)
  arguments = call.arguments.arguments
  case call.name
  when :include, :prepend
    arguments.filter_map { |it| constant(it) }.each { |name| USES << Use.new(file, nesting, name, :ancestor) }
  when *ASSOCIATIONS then association(call)&.then { |name| USES << Use.new(file, nesting, name, :association) }
  when :require, :require_dependency, :require_relative
    USES << Use.new(file, nesting, arguments[0].unescaped, call.name) if arguments[0].is_a?(Prism::StringNode)
  end
end

def read(node, file, nesting)
  case node
  when Prism::ClassNode, Prism::ModuleNode
    written = node.constant_path.slice
    head = written[/\A\w+(?=::)/]
    outer = nesting.first&.split("::") || []
    name = written.start_with?("::") ? written[2..] : [*outer.take(outer.rindex(head) || outer.length), written].join("::")
    base = node.superclass if node.is_a?(Prism::ClassNode)
    is_namespace = !base && node.body&.compact_child_nodes&.all? { |it| it.respond_to?(:constant_path) }
    is_patch = !base && (file.start_with?("config/initializers/") || CORE.include?(name))
    define(name, (file if !is_namespace || spells?(file, name))) unless is_patch
    USES << Use.new(file, nesting, base.slice, name) if constant(base)
    read(base, file, nesting) if base
    return node.body && read(node.body, file, [name, *nesting])
  when Prism::ConstantWriteNode, Prism::ConstantOrWriteNode then define(join(nesting.first, node.name.to_s), file)
  when Prism::ConstantReadNode, Prism::ConstantPathNode
    return USES << Use.new(file, nesting, node.slice, :constant) if constant(node)
  when Prism::CallNode then read_call(node, file, nesting) if node.arguments && !node.receiver
  end
  node.compact_child_nodes.each { |child| read(child, file, nesting) }
end

def spells?(file, name) = "/#{file.delete("_").downcase}".end_with?("/#{name.gsub("::", "/").delete("_").downcase}.rb")

def ancestors(name) = name ? MODULES[name].ancestors.map { |it| it.name.delete_prefix("of ") } : []

def find(scopes, name) = scopes.map { |scope| join(scope, name) }.find { |full| FILES.key?(full) }

# The longest start of the name that the tree defines.
def look_up(use)
  head, *rest = use.name.delete_prefix("::").split("::")
  parts = use.role == :association ? use.nesting.first.to_s.split("::") : []
  of_model = parts.length.downto(1).map { |count| parts.take(count).join("::") }
  scopes = use.name.start_with?("::") ? [] : of_model + use.nesting + ancestors(use.nesting.first)
  first = find(scopes + [nil], head)
  first && rest.inject(first) { |outer, part| find([outer], part) || (break outer) }
end

def target(use)
  case use.role
  when :require_relative then File.expand_path(use.name, "/#{File.dirname(use.file)}")[1..].sub(/(\.rb)?\z/, ".rb")
  when :require, :require_dependency then "lib/#{use.name}.rb"
  else
    name = look_up(use) or return
    FILES[name].find { |file| spells?(file, name) } || (FILES[name][0] if FILES[name].one?)
  end
end

Dir["{#{[*ARGV, "app", "lib", "config"].join(",")}}/**/*.rb"].each { |file| read(Prism.parse_file(file).value, file, []) }
USES.each do |use|
  heir = use.role == :ancestor ? use.nesting.first : use.role
  ancestor = heir.is_a?(String) && look_up(use)
  next if !ancestor || !ancestor.end_with?(use.name.delete_prefix("::")) || ancestors(ancestor).include?(heir)

  MODULES[heir].include(MODULES[ancestor])
end
USES.reject { |use| use.file.start_with?("config/") }.each do |use|
  file = target(use)
  puts [use.file, file, use.name].join("\t") if file && file != use.file && File.file?(file)
end
