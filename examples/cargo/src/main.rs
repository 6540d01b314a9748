// These declarations follow scale.h. bindgen can write them for a larger library.
use std::ffi::{c_void, CStr};
use std::os::raw::c_char;

#[repr(C)]
#[derive(Default)]
struct Launch {
    grid: [u32; 3],
    block: [u32; 3],
    stream: usize,
    rest: [u32; 6],
}

extern "C" {
    fn scale_gpu_message(status: i32) -> *const c_char;
    fn scale_gpu_allocate(memory: *mut *mut c_void, bytes: usize) -> i32;
    fn scale_gpu_copy(to: *mut c_void, from: *const c_void, bytes: usize) -> i32;
    fn scale_run(launch: Launch, number: *mut f32) -> i32;
}

fn check(status: i32) {
    if status != 0 {
        eprintln!("no usable GPU: {}", unsafe { CStr::from_ptr(scale_gpu_message(status)) }.to_string_lossy());
        std::process::exit(77);
    }
}

fn main() {
    let mut number = [21f32];
    let mut on_gpu = std::ptr::null_mut();
    unsafe {
        check(scale_gpu_allocate(&mut on_gpu, 4));
        check(scale_gpu_copy(on_gpu, number.as_ptr().cast(), 4));
        check(scale_run(Launch { grid: [1; 3], block: [1; 3], ..Default::default() }, on_gpu.cast()));
        check(scale_gpu_copy(number.as_mut_ptr().cast(), on_gpu, 4));
    }
    println!("{}", number[0]);
}
