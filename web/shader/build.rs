//! The parsers recurse as deep as the nesting limit allows, which takes more than WebAssembly's default 1 MiB of stack.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg=-zstack-size={}", 8 << 20);
    }
}
