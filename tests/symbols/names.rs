// Functions whose names use most of what Rust's two schemes can say. They are compiled, never run.
use std::collections::HashMap;
use std::fmt::{self, Debug};
use std::hint::spin_loop;

pub struct Größe<T, const N: usize>(pub [T; N]);

impl<T: Debug, const N: usize> Debug for Größe<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|item| item.fmt(f))
    }
}

pub mod 測試 {
    pub fn größe_測() {}
}

fn of<T: ?Sized>() {
    spin_loop()
}

fn constants<const B: bool, const C: char, const I: i32, const U: u128>() {}

pub fn all() -> String {
    of::<(u8,)>();
    of::<(i8, i16, i32, i64, i128, isize, f32, f64, char, bool, (), u16, u32, u64, u128)>();
    of::<&mut [&str]>();
    of::<[*const *mut u8; 7]>();
    of::<for<'a, 'b> fn(&'a u8, &'b mut u8) -> &'a u8>();
    of::<unsafe extern "C" fn(i32, ...) -> !>();
    of::<extern "system" fn()>();
    of::<dyn Iterator<Item = u8> + Send>();
    of::<dyn for<'a> Fn(&'a u8) -> Option<&'a u8>>();
    constants::<true, 'x', -5, { u128::MAX }>();
    constants::<false, '\n', 0, 12345>();
    let boxed: Box<dyn FnOnce() -> u8> = Box::new(|| (|| 1)());
    let map: HashMap<_, _> = (0..boxed()).map(|key| (key, Größe([key; 2]))).collect();
    format!("{:?}", map)
}
