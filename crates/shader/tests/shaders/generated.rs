//! Random fragment shaders whose text tells where each instruction belongs.
//!
//! Every constant is its own line's number and a half, and every variable has a name of its own. Comments, blank lines
//! and declarations stand between the statements, so that a line that is off by any amount holds something else.

use fastrand::Rng;

const GLSL_HEAD: &str = "#version 310 es
precision highp float;
struct Light {
  vec4 colour;
  float power;
};
uniform Light light;
uniform int trips;
uniform highp sampler2D image;
layout(std430) buffer Data { vec4 data[]; };
in vec4 tint;
in vec2 uv;
out vec4 result;
vec4 bend(vec4 p, float s) {
  if (p.x < s) {
    return sin(p);
  }
  return p * s;
}
void main() {";

const WGSL_HEAD: &str = "struct Light {
  colour: vec4f,
  power: f32,
}
@group(0) @binding(0) var<uniform> light: Light;
@group(0) @binding(1) var<uniform> trips: i32;
@group(0) @binding(2) var image: texture_2d<f32>;
@group(0) @binding(3) var linear: sampler;
@group(0) @binding(4) var<storage, read_write> data: array<vec4f>;
fn bend(p: vec4f, s: f32) -> vec4f {
  if (p.x < s) {
    return sin(p);
  }
  return p * s;
}
@fragment
fn main(
  @location(0) tint: vec4f,
  @location(1) uv: vec2f,
) -> @location(0) vec4f {";

/// Stands for a line's own constant until the lines are counted.
const TAG: &str = "$";

struct Writer {
    random: Rng,
    is_wgsl: bool,
    text: String,
    names: usize,
    /// Those in scope. A vector's name starts with `v`, or with `m` if it may be assigned; a scalar's with `s`.
    variables: Vec<String>,
}

/// Odd seeds give WGSL, and even ones GLSL.
pub fn shader(seed: u64) -> String {
    let is_wgsl = seed % 2 == 1;
    let text = if is_wgsl { WGSL_HEAD } else { GLSL_HEAD }.to_owned() + "\n";
    let mut writer = Writer { random: Rng::with_seed(seed), is_wgsl, text, names: 0, variables: Vec::new() };
    writer.declare('m', format!("tint * {TAG}"));
    writer.declare('s', format!("uv.y * {TAG}"));
    (0..writer.random.usize(4..10)).for_each(|_| writer.statement(2, false));
    let sum = writer.variables.join("\n + ");
    writer.line(&if is_wgsl { format!("return {sum};\n}}") } else { format!("result = {sum};\n}}") });
    let ending = if seed % 8 < 2 { "\r\n" } else { "\n" };
    writer.text.lines().zip(1..).map(|(line, number)| line.replace(TAG, &format!("{number}.5")) + ending).collect()
}

impl Writer {
    fn line(&mut self, code: &str) {
        self.text += ["", "", "", "\n", "// é\n", "/* a\n b */\n"][self.random.usize(..6)];
        self.text += &format!("{code}\n");
    }

    fn pick(&mut self, kinds: &[char]) -> String {
        let fitting: Vec<_> = self.variables.iter().filter(|name| name.starts_with(kinds)).collect();
        fitting[self.random.usize(..fitting.len())].clone()
    }

    fn declare(&mut self, kind: char, value: String) {
        self.names += 1;
        let name = format!("{kind}{}", self.names);
        let keyword = match (self.is_wgsl, kind) {
            (true, 'm') => "var",
            (true, _) => "let",
            (false, 's') => "float",
            (false, _) => "vec4",
        };
        self.line(&format!("{keyword} {name} = {value};"));
        self.variables.push(name);
    }

    fn vector(&mut self) -> String {
        let (a, b, s) = (self.pick(&['v', 'm']), self.pick(&['v', 'm']), self.pick(&['s']));
        let (vec4, int) = if self.is_wgsl { ("vec4f", "i32") } else { ("vec4", "int") };
        match self.random.u8(..10) {
            0 => format!("({a} + {TAG}) / {s}"),
            1 => format!("{a} * {TAG} - {s}"),
            2 => format!("max(\n{a} * {TAG},\n{b} - {TAG}\n)"),
            3 => format!("bend({a} - {TAG}, {s})"),
            4 => format!("data[{int}({s} * {TAG})]"),
            5 => format!("{vec4}(\n{a}.zw * {TAG},\nuv - {TAG}\n)"),
            6 => format!("light.colour * {TAG} + {a} * light.power"),
            _ if self.is_wgsl => format!("textureSampleLevel(image, linear, {a}.xy * {TAG}, 0.0)"),
            _ => format!("textureLod(image, {a}.xy * {TAG}, 0.0)"),
        }
    }

    fn test(&mut self) -> String {
        let (a, s) = (self.pick(&['v', 'm']), self.pick(&['s']));
        if self.random.u8(..4) == 0 { format!("{a}.y < {TAG} && {s} < {TAG}") } else { format!("{a}.x < {TAG}") }
    }

    fn statement(&mut self, depth: u32, in_loop: bool) {
        let (value, test, target, scalar) = (self.vector(), self.test(), self.pick(&['m']), self.pick(&['s']));
        let (counter, int) = if self.is_wgsl { ("var", "i32") } else { ("int", "int") };
        match self.random.u8(..if depth == 0 { 8 } else { 13 }) {
            0 | 1 => self.declare('v', value),
            2 => self.declare('m', value),
            3 => self.declare('s', format!("{target}.z * {TAG}")),
            4 | 5 => self.line(&format!("{target} += {value};")),
            6 => self.line(&format!("data[trips] = {target} * {TAG};")),
            7 => {
                let keyword = ["discard", "break", "continue"][self.random.usize(..if in_loop { 3 } else { 1 })];
                self.line(&format!("if ({test}) {{\n{keyword};\n}}"));
            }
            8 => self.block(&format!("if ({test}) {{"), "}", depth, in_loop),
            9 => {
                self.block(&format!("if ({test}) {{"), "", depth, in_loop);
                let other = self.test();
                self.block(&format!("}} else if ({other}) {{"), "", depth, in_loop);
                self.block("} else {", "}", depth, in_loop);
            }
            10 => {
                let limit = if self.random.bool() { "2" } else { "trips" };
                self.block(&format!("for ({counter} i = 0; i < {limit}; i++) {{"), "}", depth, true);
            }
            11 => self.block(&format!("while ({test}) {{"), &format!("{target} += {TAG};\n}}"), depth, true),
            _ => {
                self.block(&format!("switch ({int}({scalar})) {{\ncase 1: {{"), "break; }", depth, false);
                self.block("default: {", "break; }\n}", depth, false);
            }
        }
    }

    fn block(&mut self, opening: &str, closing: &str, depth: u32, in_loop: bool) {
        let outer = self.variables.len();
        self.line(opening);
        (0..self.random.usize(1..3)).for_each(|_| self.statement(depth - 1, in_loop));
        let (target, last) = (self.pick(&['m']), self.variables[self.variables.len() - 1].clone());
        self.line(&format!("{target} += {last} * {TAG};"));
        self.line(closing);
        self.variables.truncate(outer);
    }
}
