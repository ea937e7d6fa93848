//! Lists.

mod ends;
mod middle;

use super::prelude::*;
use crate::engine::values::List;
use ends::End::{Left, Right};

const GROUP: Group = Group::List;
const GROWS: u32 = WRITE | DENYOOM;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[
    GROUP.command("lpush", -3, GROWS | FAST, Sees::Keys, |ctx, args| ends::push(ctx, args, Left)).key().syntax("key element [element ...]")
        .about("Add elements on the left, and give the new length.", "从左侧推入元素，返回新的长度。"),
    GROUP.command("rpush", -3, GROWS | FAST, Sees::Keys, |ctx, args| ends::push(ctx, args, Right)).key().syntax("key element [element ...]")
        .about("Add elements on the right, and give the new length.", "从右侧推入元素，返回新的长度。"),
    GROUP.command("lpushx", -3, GROWS | FAST, Sees::Keys, |ctx, args| ends::push_if_exists(ctx, args, Left)).key().syntax("key element [element ...]")
        .about("Add elements on the left, if the list exists.", "仅在列表存在时从左侧推入元素。"),
    GROUP.command("rpushx", -3, GROWS | FAST, Sees::Keys, |ctx, args| ends::push_if_exists(ctx, args, Right)).key().syntax("key element [element ...]")
        .about("Add elements on the right, if the list exists.", "仅在列表存在时从右侧推入元素。"),
    GROUP.command("lpop", -2, WRITE | FAST, Sees::Keys, |ctx, args| ends::pop(ctx, args, Left)).key().syntax("key [count]")
        .about("Take elements from the left.", "从左侧取出元素。"),
    GROUP.command("rpop", -2, WRITE | FAST, Sees::Keys, |ctx, args| ends::pop(ctx, args, Right)).key().syntax("key [count]")
        .about("Take elements from the right.", "从右侧取出元素。"),
    GROUP.command("blpop", -3, WRITE | BLOCKING, Sees::Keys, |ctx, args| ends::pop_or_wait(ctx, args, Left)).keys(1, -2, 1).syntax("key [key ...] timeout")
        .about("Take an element from the left, or wait for one.", "从左侧取出一个元素；没有则等待。"),
    GROUP.command("brpop", -3, WRITE | BLOCKING, Sees::Keys, |ctx, args| ends::pop_or_wait(ctx, args, Right)).keys(1, -2, 1).syntax("key [key ...] timeout")
        .about("Take an element from the right, or wait for one.", "从右侧取出一个元素；没有则等待。"),
    GROUP.command("lmpop", -4, WRITE, Sees::Keys, ends::pop_from_first).movable_keys(Keys::Counted(1))
        .syntax("numkeys key [key ...] LEFT|RIGHT [COUNT count]")
        .about("Take elements from the first list that has any.", "从第一个非空的列表中取出元素。"),
    GROUP.command("blmpop", -5, WRITE | BLOCKING, Sees::Keys, ends::pop_from_first).movable_keys(Keys::Counted(2))
        .syntax("timeout numkeys key [key ...] LEFT|RIGHT [COUNT count]")
        .about("Take elements from the first list that has any, or wait.", "从第一个非空的列表中取出元素；没有则等待。"),
    GROUP.command("lmove", 5, GROWS, Sees::Keys, |ctx, args| ends::transfer(ctx, args, None)).keys(1, 2, 1).syntax("source destination LEFT|RIGHT LEFT|RIGHT")
        .about("Move an element from one list to another.", "把一个元素从一个列表移到另一个列表。"),
    GROUP.command("blmove", 6, GROWS | BLOCKING, Sees::Keys, |ctx, args| ends::transfer(ctx, args, None)).keys(1, 2, 1)
        .syntax("source destination LEFT|RIGHT LEFT|RIGHT timeout")
        .about("Move an element from one list to another, or wait for one.", "把一个元素移到另一个列表；没有则等待。"),
    GROUP.command("rpoplpush", 3, GROWS, Sees::Keys, |ctx, args| ends::transfer(ctx, args, Some((Right, Left)))).keys(1, 2, 1).syntax("source destination")
        .about("Move a list's last element to the front of another.", "把列表的最后一个元素移到另一个列表的最前面。"),
    GROUP.command("brpoplpush", 4, GROWS | BLOCKING, Sees::Keys, |ctx, args| ends::transfer(ctx, args, Some((Right, Left)))).keys(1, 2, 1)
        .syntax("source destination timeout")
        .about("Move a list's last element to the front of another, or wait.", "把最后一个元素移到另一个列表的最前面；没有则等待。"),
    GROUP.command("llen", 2, READONLY | FAST, Sees::Keys, |ctx, mut args| Ok(ctx.get::<List>(args.next()?)?.map_or(0, List::len).into())).key().syntax("key")
        .about("Count the elements.", "返回列表的长度。"),
    GROUP.command("lrange", 4, READONLY, Sees::Keys, middle::lrange).key().syntax("key start stop")
        .about("Read the elements between two positions; -1 is the last.", "读取两个位置之间的元素；-1 表示最后一个。"),
    GROUP.command("lindex", 3, READONLY, Sees::Keys, middle::lindex).key().syntax("key index")
        .about("Read the element at a position.", "读取指定位置的元素。"),
    GROUP.command("lpos", -3, READONLY, Sees::Keys, middle::lpos).key().syntax("key element [RANK rank] [COUNT num-matches] [MAXLEN len]")
        .about("Find where an element is.", "查找元素的位置。"),
    GROUP.command("lset", 4, GROWS, Sees::Keys, middle::lset).key().syntax("key index element")
        .about("Replace the element at a position.", "替换指定位置的元素。"),
    GROUP.command("linsert", 5, GROWS, Sees::Keys, middle::linsert).key().syntax("key BEFORE|AFTER pivot element")
        .about("Add an element next to another.", "在某个元素的前面或后面插入元素。"),
    GROUP.command("lrem", 4, WRITE, Sees::Keys, middle::lrem).key().syntax("key count element")
        .about("Remove copies of an element; a count of 0 removes all.", "移除等于给定值的元素；count 为 0 表示全部移除。"),
    GROUP.command("ltrim", 4, WRITE, Sees::Keys, middle::ltrim).key().syntax("key start stop")
        .about("Keep only the elements between two positions.", "只保留两个位置之间的元素。"),
];

/// Changes the list at `key`, if there is one. Call `changed` afterwards.
fn edit<T>(ctx: &mut Context, key: &Bytes, change: impl FnOnce(&mut List) -> T) -> Result<Option<T>> {
    let settings = ctx.settings();
    Ok(ctx.get_mut::<List>(key)?.map(|list| {
        let result = change(list);
        list.choose_encoding(&settings);
        result
    }))
}
