//! Huge pages of memory, for a hash table that is searched at random.
//!
//! With ordinary pages, each search of a large table also waits for its address to be translated.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::diagnostic::{Code, Error, Result};

/// A fixed number of items, all zero at first, in huge pages where the system has them.
pub(super) struct HugePages<T>(MmapMut, PhantomData<T>);

impl<T: Pod> HugePages<T> {
    pub fn new(len: usize) -> Result<Self> {
        let map = MmapMut::map_anon(len * size_of::<T>()).map_err(|error| {
            Error::new(Code::MEMORY_LIMIT, format!("there is no memory for this file's cells: {error}"))
        })?;
        // Without these it is only slower. A search reads a slot before it writes it, which would fault each page twice.
        #[cfg(target_os = "linux")]
        for advice in [memmap2::Advice::HugePage, memmap2::Advice::PopulateWrite] {
            _ = map.advise(advice);
        }
        Ok(Self(map, PhantomData))
    }
}

impl<T: Pod> Deref for HugePages<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }
}

impl<T: Pod> DerefMut for HugePages<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
