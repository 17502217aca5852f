//! Sorting in little code. Each use of the standard sorts adds 5 KB to the component.

use std::collections::BinaryHeap;

pub fn sorted<T: Ord>(items: Vec<T>) -> Vec<T> {
    BinaryHeap::from(items).into_sorted_vec()
}

/// Equal items keep their order.
pub fn sorted_by_key<T: Copy>(items: &[T], key: impl Fn(T) -> i64) -> Vec<T> {
    let keys = items.iter().enumerate().map(|(at, item)| (key(*item), at));
    sorted(keys.collect()).into_iter().map(|(_, at)| items[at]).collect()
}
