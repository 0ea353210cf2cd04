// The text form has one declaration or instruction on each line, so the parser needs no recursion.

#include <algorithm>
#include <map>

#include "ir/builder.h"
#include "ir/text.h"
#include "ir/validate.h"
#include "support/error.h"
#include "support/text.h"

namespace lanewise {
namespace {

template <class Enum, size_t N>
std::optional<Enum> find_name(const std::array<std::string_view, N>& names, std::string_view name) {
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

// Splits one line into words, quoted strings and punctuation. A comment runs from `;`.
class Tokens {
 public:
  explicit Tokens(std::string_view line) : rest_(line) { advance(); }

  bool empty() const { return token_.empty(); }
  std::string_view peek() const { return token_; }
  bool at(char first) const { return token_.starts_with(first); }

  std::string_view next() {
    if (empty()) fail("the line ends too soon");
    const std::string_view token = token_;
    advance();
    return token;
  }

  bool accept(std::string_view token) {
    if (token_ != token) return false;
    advance();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail("expected '{}', found '{}'", token, token_);
  }

  uint32_t number() {
    const std::string_view token = next();
    if (const auto number = parse_number<uint32_t>(token)) return *number;
    fail("expected a number, found '{}'", token);
  }

  template <class Enum, size_t N>
  Enum one_of(const std::array<std::string_view, N>& names, std::string_view what) {
    const std::string_view token = next();
    if (const auto found = find_name<Enum>(names, token)) return *found;
    fail("expected {}, found '{}'", what, token);
  }

  uint32_t field(std::string_view name) {
    expect(name);
    return number();
  }

  Type type() { return one_of<Type>(kTypeNames, "a type"); }

  Stage stage() {
    const std::string_view token = next();
    if (const std::optional<Stage> found = kStageInfo.find(token, &StageInfo::name)) return *found;
    fail("expected a stage, found '{}'", token);
  }

  std::string string() {
    const std::string_view token = next();
    if (token.size() < 2 || token.front() != '"' || token.back() != '"') fail("expected a string, found '{}'", token);
    std::string text;
    for (size_t i = 1; i + 1 < token.size(); ++i) {
      if (token[i] != '\\') {
        text += token[i];
        continue;
      }
      const auto byte = parse_number<uint8_t>(fmt::format("0x{}", token.substr(i + 1, 2)));
      if (!byte) fail("a backslash needs two hexadecimal digits");
      text += static_cast<char>(*byte);
      i += 2;
    }
    return text;
  }

 private:
  void advance() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r"), rest_.size()));
    if (rest_.starts_with(';')) rest_ = {};
    size_t length = std::max<size_t>(rest_.find_first_of(" \t\r;,:=(){}#"), 1);
    if (rest_.starts_with('"')) length = std::min(rest_.find('"', 1), rest_.size()) + 1;
    token_ = rest_.substr(0, length);
    rest_.remove_prefix(token_.size());
  }

  std::string_view rest_;
  std::string_view token_;
};

// Parses a modifier such as `align16`.
std::optional<uint8_t> alignment_named(std::string_view word) {
  if (!word.starts_with("align")) return std::nullopt;
  for (uint32_t bytes = 2; bytes <= UINT8_MAX; bytes *= 2) {
    if (word == fmt::format("align{}", bytes)) return static_cast<uint8_t>(bytes);
  }
  return std::nullopt;
}

void apply_modifier(Attributes& attributes, Op op, std::string_view word) {
  const auto set = [&]<class T>(T& field, bool applies, std::optional<T> value) {
    if (applies && value) field = *value;
    return applies && value;
  };
  const auto flag = [&](std::string_view name) { return word == name ? std::optional(true) : std::nullopt; };
  const bool known = set(attributes.alignment, has(op, Property::access), alignment_named(word)) ||
                     set(attributes.space, has(op, Property::access), find_name<Space>(kSpaceNames, word)) ||
                     set(attributes.scope, has(op, Property::atomic), find_name<Scope>(kScopeNames, word)) ||
                     set(attributes.ordering, has(op, Property::atomic), find_name<Ordering>(kOrderingNames, word)) ||
                     set(attributes.unrolling, op == Op::loop, find_name<Unrolling>(kUnrollingNames, word)) ||
                     set(attributes.combiner, has(op, Property::combines), op_named(word)) ||
                     set(attributes.exact, has(op, Property::arithmetic), flag("exact")) ||
                     set(attributes.is_volatile, has(op, Property::access | Property::image), flag("volatile")) ||
                     set(attributes.is_trusted, has(op, Property::access), flag("trusted")) ||
                     set(attributes.read_only, op == Op::load, flag("read_only"));
  if (!known) fail("{} has no modifier '{}'", name_of(op), word);
}

// Holds a list of value names, each with its type.
struct Definitions {
  std::vector<std::string_view> names;
  std::vector<Type> types;

  void parse_one(Tokens& tokens) {
    if (!tokens.at('%')) fail("expected a %name, found '{}'", tokens.peek());
    names.push_back(tokens.next());
    tokens.expect(":");
    types.push_back(tokens.type());
  }

  static Definitions parse_list(Tokens& tokens) {
    Definitions definitions;
    while (tokens.at('%') || tokens.accept(",")) definitions.parse_one(tokens);
    return definitions;
  }
};

template <class T>
using Names = std::map<std::string_view, T>;

template <class T>
T look_up(const Names<T>& names, std::string_view name) {
  const auto found = names.find(name);
  if (found == names.end()) fail("{} is not defined", name);
  return found->second;
}

template <class T>
void define(Names<T>& names, std::string_view name, T value) {
  if (!names.emplace(name, value).second) fail("{} is defined twice", name);
}

class FunctionParser {
 public:
  FunctionParser(const Module& module, const Names<uint32_t>& variables, std::string name,
                 const Definitions& parameters, std::span<const Type> results)
      : module_(module), variables_(variables), builder_(std::move(name), parameters.types, results) {
    define_all(parameters, builder_.function().root().parameters);
  }

  // Parses one line of the body. Returns the finished function if that line closes it, and otherwise nothing.
  std::optional<Function> parse_line(Tokens& tokens, uint32_t line) {
    if (!tokens.accept("}")) {
      parse_instruction(tokens, line);
      return std::nullopt;
    }
    if (builder_.is_reachable()) fail("the region has no terminator");
    const Instruction& construct = builder_.innermost();
    if (construct.op == Op::function) return builder_.finish();
    if (tokens.accept("else")) {
      if (construct.op != Op::if_ || construct.else_begin != kNowhere) fail("this else has no if");
      tokens.expect("{");
      builder_.begin_else();
    } else {
      builder_.end();
      // If nothing breaks out of the construct, the builder has just added an `unreachable` after it. The printed text
      // has that instruction on its next line too, and it must not be added twice.
      expects_unreachable_ = !builder_.is_reachable();
    }
    return std::nullopt;
  }

 private:
  void define_all(const Definitions& definitions, ValueRange values) {
    for (size_t i = 0; i < values.size(); ++i) define(values_, definitions.names[i], values[i]);
  }

  Value parse_operand(Tokens& tokens) {
    if (tokens.at('%')) return look_up(values_, tokens.next());
    if (tokens.at('@')) return builder_.address(look_up(variables_, tokens.next()));
    const std::string_view text = tokens.next();
    if (text == "true" || text == "false") return builder_.boolean(text == "true");
    const bool is_raw = text.starts_with("0x");
    Type type = !is_raw && text.find_first_of(".e") != std::string_view::npos ? Type::f32 : Type::i32;
    if (tokens.accept(":")) type = tokens.type();
    if (const auto bits = parse_scalar(is_raw ? integer_type(bit_width(type)) : type, text)) {
      return builder_.constant(type, *bits);
    }
    fail("'{}' is not a value of type {}", text, name_of(type));
  }

  std::vector<Value> parse_operands(Tokens& tokens) {
    std::vector<Value> operands;
    if (tokens.empty() || tokens.at('{') || tokens.peek() == "at") return operands;
    operands.push_back(parse_operand(tokens));
    while (tokens.accept(",")) operands.push_back(parse_operand(tokens));
    return operands;
  }

  // The text's line number is kept in the location's offset, so that a validation error can name the line.
  void parse_location(Tokens& tokens, uint32_t line) {
    Location location{.offset = line};
    if (tokens.accept("at")) {
      location.file = tokens.number();
      tokens.expect(":");
      location.line = tokens.number();
      if (location.file >= module_.files.size()) fail("there is no file {}", location.file);
    }
    builder_.set_location(location);
  }

  void parse_break(Tokens& tokens, std::string_view word, uint32_t line) {
    const Instruction* target = &builder_.innermost();
    if (word == "return") target = &builder_.function().root();
    if (word == "break") target = look_up(labels_, tokens.next());
    const std::vector<Value> values = parse_operands(tokens);
    parse_location(tokens, line);
    builder_.emit_break(*target, values);
  }

  void parse_construct(Tokens& tokens, Op op, const Attributes& attributes, const Definitions& results, uint32_t line) {
    const std::string_view label = tokens.at('^') ? tokens.next() : "";
    Definitions parameters;
    std::vector<Value> operands;
    if (op == Op::if_) operands.push_back(parse_operand(tokens));
    if (op == Op::loop && tokens.accept("(")) {
      while (operands.empty() || tokens.accept(",")) {
        parameters.parse_one(tokens);
        tokens.expect("=");
        operands.push_back(parse_operand(tokens));
      }
      tokens.expect(")");
      if (parameters.types != builder_.function().types(operands)) fail("a parameter's first value has another type");
    }
    parse_location(tokens, line);
    tokens.expect("{");
    const Instruction& construct = op == Op::if_    ? builder_.begin_if(operands[0], results.types)
                                   : op == Op::loop ? builder_.begin_loop(operands, results.types, attributes)
                                                    : builder_.begin_block(results.types);
    if (!label.empty()) define(labels_, label, &construct);
    define_all(parameters, construct.parameters);
    define_all(results, construct.results);
  }

  void parse_instruction(Tokens& tokens, uint32_t line) {
    const Definitions results = Definitions::parse_list(tokens);
    if (!results.names.empty()) tokens.expect("=");
    std::string_view words = tokens.next();
    if (std::exchange(expects_unreachable_, false) && words == "unreachable") {
      parse_location(tokens, line);
      return;
    }
    if (!builder_.is_reachable()) fail("nothing reaches this instruction");
    if (results.names.empty() && (words == "yield" || words == "return" || words == "break")) {
      parse_break(tokens, words, line);
      return;
    }

    const auto take_word = [&] {
      const std::string_view word = words.substr(0, words.find('.'));
      words.remove_prefix(std::min(word.size() + 1, words.size()));
      return word;
    };
    const std::string_view name = take_word();
    const std::optional<Op> op = op_named(name);
    if (!op || op == Op::function || op == Op::break_) fail("'{}' is not an operation that can stand here", name);
    Attributes attributes;
    while (!words.empty()) apply_modifier(attributes, *op, take_word());
    if (has(*op, Property::construct)) {
      parse_construct(tokens, *op, attributes, results, line);
      return;
    }

    if (has(*op, Property::indexed)) {
      tokens.expect("#");
      attributes.index = tokens.number();
    }
    const std::vector<Value> operands = parse_operands(tokens);
    if (has(*op, Property::access) && tokens.accept("+")) attributes.displacement = tokens.number();
    parse_location(tokens, line);
    define_all(results, builder_.append(*op, operands, results.types, attributes));
  }

  const Module& module_;
  const Names<uint32_t>& variables_;
  Builder builder_;
  Names<Value> values_;
  Names<const Instruction*> labels_;
  bool expects_unreachable_ = false;
};

class ModuleParser {
 public:
  explicit ModuleParser(Module& module) : module_(module) {}

  void parse_line(Tokens tokens, uint32_t line) {
    if (tokens.empty()) return;
    if (!function_) {
      parse_declaration(tokens);
    } else if (std::optional<Function> finished = function_->parse_line(tokens, line)) {
      module_.functions.push_back(std::move(*finished));
      function_.reset();
    }
    if (!tokens.empty()) fail("unexpected '{}'", tokens.peek());
  }

  bool is_inside_function() const { return function_.has_value(); }

 private:
  void parse_declaration(Tokens& tokens) {
    using Parse = void (ModuleParser::*)(Tokens&);
    static const Names<Parse> kDeclarations = {
        {"stage", &ModuleParser::parse_stage},
        {"resource", &ModuleParser::parse_resource},
        {"input", &ModuleParser::parse_port<&Interface::inputs>},
        {"output", &ModuleParser::parse_port<&Interface::outputs>},
        {"file", &ModuleParser::parse_file},
        {"variable", &ModuleParser::parse_variable},
        {"function", &ModuleParser::parse_function},
        {"message", &ModuleParser::parse_message<Message::Kind::output>},
        {"finding", &ModuleParser::parse_message<Message::Kind::finding>},
        {"printf", &ModuleParser::parse_message<Message::Kind::c_output>},
    };
    (this->*look_up(kDeclarations, tokens.next()))(tokens);
  }

  void parse_stage(Tokens& tokens) {
    module_.interface.stage = tokens.stage();
    for (uint32_t& extent : module_.interface.workgroup_size) extent = tokens.number();
    if (tokens.accept("from")) module_.interface.lowered_from = tokens.stage();
  }

  template <std::vector<Port> Interface::* kPorts>
  void parse_port(Tokens& tokens) {
    Port& port = (module_.interface.*kPorts).emplace_back();
    port = {tokens.string(), tokens.one_of<BuiltIn>(kBuiltInNames, "a built-in"), tokens.number(),
            tokens.field("component"), tokens.field("count")};
    port.is_signed = tokens.accept("signed");
    port.type = tokens.type();
    if (!tokens.empty()) port.interpolation = tokens.one_of<Interpolation>(kInterpolationNames, "an interpolation");
    if (!tokens.empty()) port.sample_point = tokens.one_of<SamplePoint>(kSamplePointNames, "a sample point");
  }

  void parse_resource(Tokens& tokens) {
    module_.interface.resources.push_back(
        {tokens.string(), tokens.field("set"), tokens.field("binding"), tokens.field("count")});
    if (!tokens.empty())
      module_.interface.resources.back().kind = tokens.one_of<Resource::Kind>(kResourceKindNames, "a kind");
  }

  template <Message::Kind kKind>
  void parse_message(Tokens& tokens) {
    Message& message = module_.interface.messages.emplace_back(Message{.kind = kKind, .format = tokens.string()});
    while (!tokens.empty()) message.operands.push_back(tokens.type());
  }

  void parse_file(Tokens& tokens) { module_.files.push_back(tokens.string()); }

  void parse_variable(Tokens& tokens) {
    const std::string_view name = tokens.next();
    Variable variable{.name = tokens.string(), .is_local = tokens.accept("local")};
    if (!variable.is_local) variable.space = tokens.one_of<Space>(kSpaceNames, "a space");
    variable.size = tokens.number();
    if (tokens.accept("align")) variable.alignment = tokens.number();
    while (tokens.accept("at")) {
      // The other variable may be declared later, so its name is read as its index among the variables.
      const uint32_t offset = tokens.number();
      const std::string_view other = tokens.next();
      variable.references.push_back({offset, parse_number<uint32_t>(other.substr(1)).value_or(UINT32_MAX)});
    }
    while (!tokens.empty()) variable.contents.push_back(static_cast<uint8_t>(tokens.number()));
    define(variables_, name, module_.add_variable(std::move(variable)));
  }

  void parse_function(Tokens& tokens) {
    std::string name = tokens.string();
    tokens.expect("(");
    const Definitions parameters = Definitions::parse_list(tokens);
    tokens.expect(")");
    std::vector<Type> results;
    while (tokens.accept(results.empty() ? "->" : ",")) results.push_back(tokens.type());
    tokens.expect("{");
    function_.emplace(module_, variables_, std::move(name), parameters, results);
  }

  Module& module_;
  Names<uint32_t> variables_;
  std::optional<FunctionParser> function_;
};

}  // namespace

Module parse_module(std::string_view text, std::string name) {
  Module module{.name = std::move(name)};
  ModuleParser parser(module);
  text = without_byte_order_mark(text);
  uint32_t line = 0;
  try {
    while (!text.empty()) {
      const std::string_view content = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(content.size() + 1, text.size()));
      parser.parse_line(Tokens(content), ++line);
    }
    if (parser.is_inside_function()) fail("the function is not closed");
  } catch (const InputError& error) {
    fail("{}:{}: {}", module.name, line, error.what());
  }
  if (const std::optional<Violation> violation = validate(module)) {
    fail("{}:{}: {}", module.name, std::max(violation->location.offset, 1U), violation->cause);
  }
  return module;
}

}  // namespace lanewise
