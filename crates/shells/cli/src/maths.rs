//! Gives the command the maths library that WebAssembly has, in place of the system's.
//!
//! naga works out WGSL's constant expressions with the standard library, which calls these C functions. Their last bit
//! differs from one C library to the next, and would make the command's constants differ from the page's.

#![allow(unsafe_code, reason = "each function has the C library's name, signature and meaning")]

use std::mem::MaybeUninit;

macro_rules! replace {
    ($arguments:tt: $($double:ident $single:ident),*) => {
        $(replace!($double $arguments f64); replace!($single $arguments f32);)*
    };
    ($name:ident ($($argument:ident),*) $float:ty) => {
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $float),*) -> $float {
            libm::$name($($argument),*)
        }
    };
}

replace!((x): sin sinf, cos cosf, tan tanf, asin asinf, acos acosf, atan atanf);
replace!((x): sinh sinhf, cosh coshf, tanh tanhf, asinh asinhf, acosh acoshf, atanh atanhf);
replace!((x): exp expf, exp2 exp2f, log logf, log2 log2f, log1p log1pf);
replace!((x, y): atan2 atan2f, pow powf, hypot hypotf);

/// The optimizer calls these in place of a sine and a cosine of one angle.
#[unsafe(no_mangle)]
extern "C" fn sincos(x: f64, sine: &mut MaybeUninit<f64>, cosine: &mut MaybeUninit<f64>) {
    let both = libm::sincos(x);
    sine.write(both.0);
    cosine.write(both.1);
}

#[unsafe(no_mangle)]
extern "C" fn sincosf(x: f32, sine: &mut MaybeUninit<f32>, cosine: &mut MaybeUninit<f32>) {
    let both = libm::sincosf(x);
    sine.write(both.0);
    cosine.write(both.1);
}
