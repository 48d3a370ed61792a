# frozen_string_literal: true

# Prints `file<TAB>target` for each constant that Ruby's own parser finds in the tree in the current
# folder. As in Zeitwerk and Packwerk, the path of a file below a root says which constant it has.
# The arguments are further roots.

def fold(name) = name.downcase.delete("_")

def path_of(node)
  case node&.type
  when :CONST then [node.children[0].to_s]
  when :COLON3 then ["", node.children[0].to_s]
  when :COLON2 then node.children[0] ? path_of(node.children[0])&.+([node.children[1].to_s]) : [node.children[1].to_s]
  end
end

def each_constant(node, nesting, &visit)
  return unless node.is_a?(RubyVM::AbstractSyntaxTree::Node)

  if %i[CLASS MODULE].include?(node.type)
    each_constant(node.children[1], nesting, &visit) if node.type == :CLASS
    each_constant(node.children.last, [nesting.first + (path_of(node.children[0]) || []), *nesting], &visit)
  elsif (path = path_of(node))
    visit.call(path, nesting)
  else
    node.children.each { |child| each_constant(child, nesting, &visit) }
  end
end

homes = {}
(ARGV + Dir["app/*/concerns"] + Dir["app/*"] + ["lib"]).each do |root|
  Dir["**/*.rb", base: root].each { |file| homes[fold(file.delete_suffix(".rb"))] ||= "#{root}/#{file}" }
end
folders = homes.keys.flat_map { |key| (1..key.count("/")).map { |depth| key.split("/").take(depth).join("/") } }.uniq
Dir["{app,lib}/**/*.rb"].each do |file|
  each_constant(RubyVM::AbstractSyntaxTree.parse_file(file), [[]]) do |path, nesting|
    nesting, path = [[[]], path.drop(1)] if path.first == ""
    home = lambda do |names|
      file_of = homes[fold(names.join("/"))]
      file_of if file_of && File.read(file_of).match?(/^\s*(class|module) (\S*::)?#{names.last}\b/)
    end
    start = nesting.find { |names| home.call(names + path.take(1)) || folders.include?(fold((names + path.take(1)).join("/"))) }
    target = start && path.length.downto(1).filter_map { |count| home.call(start + path.take(count)) }.first
    puts "#{file}\t#{target}" if target && target != file
  end
rescue SyntaxError
  warn "#{file} does not parse"
end
