//! A persistent B-tree that counts its items. The libraries of persistent collections have
//! no ordered one with rank queries, which sorted sets, RANDOMKEY and paged views all need.

use std::cell::Cell;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

const MAX_WIDTH: usize = 32;
const MIN_WIDTH: usize = MAX_WIDTH / 4;

/// A sequence with logarithmic access, insertion and removal by position. If the caller keeps
/// it sorted, searching is logarithmic too.
#[derive(Clone)]
pub struct Tree<T>(Option<Subtree<T>>);

/// Never empty.
#[derive(Clone)]
struct Subtree<T> {
    len: usize,
    node: Rc<Node<T>>,
    /// What a [`Sought`] has noted of the first item, or 0. It is forgotten when another item becomes the first.
    note: Cell<u32>,
}

/// What a search in a sorted tree looks for.
pub(super) trait Sought<T> {
    /// Whether it is a subtree's first item or comes later. Reaching that item takes a step into every
    /// level, each a likely cache miss, which a `note` of what decides the order can save.
    fn reaches<'a>(&self, first: impl Fn() -> &'a T, note: &Cell<u32>) -> bool
    where
        T: 'a;

    /// Its position among sorted items, or else where it belongs.
    fn position_in(&self, items: &[T]) -> Result<usize, usize>;
}

impl<T, F: Fn(&T) -> Ordering> Sought<T> for F {
    fn reaches<'a>(&self, first: impl Fn() -> &'a T, _: &Cell<u32>) -> bool
    where
        T: 'a,
    {
        self(first()).is_le()
    }

    fn position_in(&self, items: &[T]) -> Result<usize, usize> {
        items.binary_search_by(self)
    }
}

#[derive(Clone)]
enum Node<T> {
    Leaf(Vec<T>),
    Branch(Vec<Subtree<T>>),
}

impl<T> Default for Tree<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Clone> Tree<T> {
    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |root| root.len)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        let (items, offset) = self.leaf_at(index)?;
        items.get(offset)
    }

    pub fn first(&self) -> Option<&T> {
        self.0.as_ref().map(Subtree::first)
    }

    pub fn last(&self) -> Option<&T> {
        self.get(self.len().checked_sub(1)?)
    }

    pub fn get_mut(&mut self, mut index: usize) -> Option<&mut T> {
        let mut subtree = self.0.as_mut().filter(|root| index < root.len)?;
        loop {
            match Rc::make_mut(&mut subtree.node) {
                Node::Leaf(items) => return items.get_mut(index),
                Node::Branch(children) => {
                    let at = child_holding(children, &mut index);
                    subtree = &mut children[at];
                }
            }
        }
    }

    pub fn push(&mut self, item: T) {
        self.insert(self.len(), item);
    }

    /// An index past the end appends.
    pub fn insert(&mut self, index: usize, item: T) {
        let Some(root) = &mut self.0 else {
            self.0 = Some(Subtree::new(Node::Leaf(vec![item])));
            return;
        };
        root.insert(index.min(root.len), item);
        if let Some(right) = root.split_if_wide() {
            *root = Subtree::new(Node::Branch(vec![root.clone(), right]));
        }
    }

    pub fn remove(&mut self, index: usize) -> Option<T> {
        let root = self.0.as_mut().filter(|root| index < root.len)?;
        let item = root.remove(index);
        match &*root.node {
            Node::Branch(children) if children.len() == 1 => *root = children[0].clone(),
            Node::Leaf(items) if items.is_empty() => self.0 = None,
            _ => {}
        }
        Some(item)
    }

    /// In a sorted tree, the position of the item for which `compare` gives `Equal`, or else
    /// the position where it belongs. `compare` orders an item against the one sought.
    pub fn search(&self, compare: impl Fn(&T) -> Ordering) -> Result<usize, usize> {
        self.search_for(compare)
    }

    pub(super) fn search_for(&self, sought: impl Sought<T>) -> Result<usize, usize> {
        let mut subtree = self.0.as_ref().ok_or(0_usize)?;
        let mut before = 0;
        loop {
            match &*subtree.node {
                Node::Leaf(items) => {
                    return sought.position_in(items).map(|at| before + at).map_err(|at| before + at);
                }
                Node::Branch(children) => {
                    let at = child_matching(children, &sought);
                    before += children[..at].iter().map(|child| child.len).sum::<usize>();
                    subtree = &children[at];
                }
            }
        }
    }

    /// How many items at the front satisfy `is_before`.
    pub fn partition_point(&self, is_before: &dyn Fn(&T) -> bool) -> usize {
        let (Ok(at) | Err(at)) =
            self.search(|item| if is_before(item) { Ordering::Less } else { Ordering::Greater });
        at
    }

    /// Like `search`, but gives the item and saves the counting.
    pub fn find(&self, compare: impl Fn(&T) -> Ordering) -> Option<&T> {
        self.look_up(compare)
    }

    pub(super) fn look_up(&self, sought: impl Sought<T>) -> Option<&T> {
        let mut subtree = self.0.as_ref()?;
        loop {
            match &*subtree.node {
                Node::Leaf(items) => return items.get(sought.position_in(items).ok()?),
                Node::Branch(children) => subtree = &children[child_matching(children, &sought)],
            }
        }
    }

    pub fn find_mut(&mut self, compare: impl Fn(&T) -> Ordering) -> Option<&mut T> {
        self.look_up_mut(compare)
    }

    pub(super) fn look_up_mut(&mut self, sought: impl Sought<T>) -> Option<&mut T> {
        let mut subtree = self.0.as_mut()?;
        loop {
            match Rc::make_mut(&mut subtree.node) {
                Node::Leaf(items) => return sought.position_in(items).ok().map(|at| &mut items[at]),
                Node::Branch(children) => {
                    let at = child_matching(children, &sought);
                    subtree = &mut children[at];
                }
            }
        }
    }

    /// Whether the items are alike in turn. Parts that the trees share are not looked at.
    pub fn is_like(&self, other: &Self, alike: &dyn Fn(&T, &T) -> bool) -> bool {
        let (Some(ours), Some(theirs)) = (&self.0, &other.0) else { return self.len() == other.len() };
        let alone = |child: &Subtree<T>| Self(Some(child.clone()));
        match (&*ours.node, &*theirs.node) {
            _ if ours.len != theirs.len => false,
            _ if Rc::ptr_eq(&ours.node, &theirs.node) => true,
            (Node::Branch(ours), Node::Branch(theirs))
                if ours.iter().zip(theirs).all(|(a, b)| a.len == b.len) =>
            {
                ours.iter().zip(theirs).all(|(a, b)| alone(a).is_like(&alone(b), alike))
            }
            _ => self.iter().zip(other.iter()).all(|(a, b)| alike(a, b)),
        }
    }

    pub fn iter(&self) -> Iter<'_, T> {
        self.range(0..self.len())
    }

    /// The items at these positions; any past the end are left out.
    pub fn range(&self, positions: Range<usize>) -> Iter<'_, T> {
        Iter { tree: self, positions: positions.start..positions.end.min(self.len()), front: &[], back: &[] }
    }

    fn leaf_at(&self, mut index: usize) -> Option<(&[T], usize)> {
        let mut subtree = self.0.as_ref().filter(|root| index < root.len)?;
        loop {
            match &*subtree.node {
                Node::Leaf(items) => return Some((items, index)),
                Node::Branch(children) => subtree = &children[child_holding(children, &mut index)],
            }
        }
    }
}

/// The child that holds `index`, or the last; `index` becomes a position within that child.
fn child_holding<T>(children: &[Subtree<T>], index: &mut usize) -> usize {
    let mut at = 0;
    while at + 1 < children.len() && *index >= children[at].len {
        *index -= children[at].len;
        at += 1;
    }
    at
}

fn child_matching<T: Clone>(children: &[Subtree<T>], sought: &impl Sought<T>) -> usize {
    children[1..].partition_point(|child| sought.reaches(|| child.first(), &child.note))
}

impl<T: Clone> Subtree<T> {
    fn new(node: Node<T>) -> Self {
        let len = match &node {
            Node::Leaf(items) => items.len(),
            Node::Branch(children) => children.iter().map(|child| child.len).sum(),
        };
        Self { len, node: Rc::new(node), note: Cell::new(0) }
    }

    fn width(&self) -> usize {
        match &*self.node {
            Node::Leaf(items) => items.len(),
            Node::Branch(children) => children.len(),
        }
    }

    fn first(&self) -> &T {
        let mut subtree = self;
        loop {
            match &*subtree.node {
                Node::Leaf(items) => return &items[0],
                Node::Branch(children) => subtree = &children[0],
            }
        }
    }

    fn insert(&mut self, mut index: usize, item: T) {
        self.len += 1;
        if index == 0 {
            self.note.set(0);
        }
        match Rc::make_mut(&mut self.node) {
            Node::Leaf(items) => items.insert(index, item),
            Node::Branch(children) => {
                let at = child_holding(children, &mut index);
                children[at].insert(index, item);
                split_child(children, at);
            }
        }
    }

    fn remove(&mut self, mut index: usize) -> T {
        self.len -= 1;
        if index == 0 {
            self.note.set(0);
        }
        match Rc::make_mut(&mut self.node) {
            Node::Leaf(items) => items.remove(index),
            Node::Branch(children) => {
                let at = child_holding(children, &mut index);
                let item = children[at].remove(index);
                if children[at].width() < MIN_WIDTH {
                    let left = at.saturating_sub(1);
                    let right = children.remove(left + 1);
                    children[left].absorb(right);
                    split_child(children, left);
                }
                item
            }
        }
    }

    fn absorb(&mut self, right: Self) {
        self.len += right.len;
        match (Rc::make_mut(&mut self.node), Rc::unwrap_or_clone(right.node)) {
            (Node::Leaf(items), Node::Leaf(mut more)) => items.append(&mut more),
            (Node::Branch(children), Node::Branch(mut more)) => children.append(&mut more),
            _ => unreachable!("siblings have the same height"),
        }
    }

    fn split_if_wide(&mut self) -> Option<Self> {
        fn upper_half<U>(items: &mut Vec<U>) -> Vec<U> {
            let upper = items.split_off(items.len() / 2);
            items.shrink_to_fit();
            upper
        }
        if self.width() <= MAX_WIDTH {
            return None;
        }
        let right = Self::new(match Rc::make_mut(&mut self.node) {
            Node::Leaf(items) => Node::Leaf(upper_half(items)),
            Node::Branch(children) => Node::Branch(upper_half(children)),
        });
        self.len -= right.len;
        Some(right)
    }
}

fn split_child<T: Clone>(children: &mut Vec<Subtree<T>>, at: usize) {
    if let Some(right) = children[at].split_if_wide() {
        children.insert(at + 1, right);
    }
}

/// Walks from either end, descending from the root once per leaf.
#[derive(Clone)]
pub struct Iter<'a, T> {
    tree: &'a Tree<T>,
    positions: Range<usize>,
    front: &'a [T],
    back: &'a [T],
}

impl<'a, T: Clone> Iterator for Iter<'a, T> {
    type Item = &'a T;

    fn next(&mut self) -> Option<&'a T> {
        let index = self.positions.next()?;
        if self.front.is_empty() {
            let (items, offset) = self.tree.leaf_at(index)?;
            self.front = &items[offset..];
        }
        self.front.split_off_first()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.positions.size_hint()
    }
}

impl<T: Clone> DoubleEndedIterator for Iter<'_, T> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let index = self.positions.next_back()?;
        if self.back.is_empty() {
            let (items, offset) = self.tree.leaf_at(index)?;
            self.back = &items[..=offset];
        }
        self.back.split_off_last()
    }
}

impl<T: Clone> ExactSizeIterator for Iter<'_, T> {}

impl<T: Clone> FromIterator<T> for Tree<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut tree = Self::default();
        items.into_iter().for_each(|item| tree.push(item));
        tree
    }
}

/// Hashes the items alone, since equal sequences may be shaped differently.
impl<T: Clone + Hash> Hash for Tree<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.len() as u64);
        self.iter().for_each(|item| item.hash(state));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn comparing_with_a_copy_looks_only_near_the_changes() {
        let mut tree = Tree::default();
        (0..10_000).for_each(|item| tree.push(item));
        let looked = std::cell::Cell::new(0);
        let alike = |a: &i32, b: &i32| (looked.update(|count| count + 1), a == b).1;
        let mut copy = tree.clone();
        *copy.get_mut(7000).unwrap() = -1;
        assert!(!tree.is_like(&copy, &alike));
        *copy.get_mut(7000).unwrap() = 7000;
        assert!(tree.is_like(&copy, &alike));
        assert!(looked.get() <= 2 * MAX_WIDTH);

        let mut backwards = Tree::default();
        (0..10_000).rev().for_each(|item| backwards.insert(0, item));
        assert!(tree.is_like(&backwards, &alike));
        backwards.push(0);
        assert!(!tree.is_like(&backwards, &alike));
    }

    #[test]
    fn acts_like_a_vec_and_leaves_its_clones_alone() {
        let mut random = Random::new(1);
        let (mut tree, mut model) = (Tree::default(), Vec::new());
        let mut snapshots = Vec::new();
        for step in 0..16_000 {
            let index = random.below(model.len() + 1);
            let growing = random.below(10) < if step < 7_000 { 8 } else { 2 };
            if growing {
                tree.insert(index, step);
                model.insert(index, step);
            } else {
                assert_eq!(tree.remove(index), (index < model.len()).then(|| model.remove(index)));
            }
            assert_eq!(tree.get(index), model.get(index));
            if step % 500 == 0 {
                snapshots.push((tree.clone(), model.clone()));
            }
        }
        for (tree, model) in snapshots {
            let middle = model.len() / 3..model.len() / 2;
            assert!(tree.iter().eq(&model));
            assert!(tree.range(middle.clone()).rev().eq(model[middle].iter().rev()));
        }
    }

    #[test]
    fn searches_like_a_sorted_slice() {
        let model: Vec<u32> = (0..3_000).map(|n| n * 2 + 1).collect();
        let tree: Tree<u32> = model.iter().copied().collect();
        for sought in 0..6_002 {
            assert_eq!(tree.search(|item| item.cmp(&sought)), model.binary_search(&sought));
            assert_eq!(tree.find(|item| item.cmp(&sought)).is_some(), sought % 2 == 1 && sought < 6_000);
        }
    }
}
