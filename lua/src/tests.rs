//! The libraries against Lua's own, and the guards of the VM. Transcripts cover fidelity to Redis.

use std::cell::Cell;

use super::{Stack, Stop, Vm};

const MEMORY: u64 = 8 << 20;
const BUDGET: u64 = 1_000_000;

/// What `source` returns or raises, as text.
fn run(vm: &Vm, budget: u64, source: &str) -> Result<String, Stop> {
    let mut text = String::new();
    vm.protected(budget, &mut |stack: Stack| {
        assert!(stack.compile(source.as_bytes(), c"=test"), "{source}");
        stack.try_call(0, 1, 0);
        stack.charge(0);
        stack.push_description(1);
        text = stack.check_bytes(-1).escape_ascii().to_string();
    })?;
    Ok(text)
}

fn assert_stops(stop: Stop, sources: &[&str]) {
    let vm = Vm::new(MEMORY);
    for source in sources {
        assert_eq!(run(&vm, BUDGET, source), Err(stop), "{source}");
        assert_eq!(
            run(&vm, BUDGET, "return #string.rep('a', 1e6)").as_deref(),
            Ok("1000000"),
            "after {source}"
        );
    }
}

/// Runs `cases`, which calls `try(function, arguments...)`, here and in stock Lua.
fn assert_same_as_stock(cases: &str) {
    let source = format!(
        "local state, lines = 1, {{}}
        local function pick(list) state = state * 16807 % 2147483647 return list[state % #list + 1] end
        local function join(pieces, most)
            local text = ''
            state = state * 16807 % 2147483647
            for _ = 1, state % (most + 1) do text = text .. pick(pieces) end
            return text
        end
        local function show(...)
            local text = ''
            for index = 1, select('#', ...) do
                local value = select(index, ...)
                text = text .. ' ' .. (type(value) == 'function' and 'f' or tostring(value))
            end
            return text
        end
        local function try(call, ...) lines[#lines + 1] = show(...) .. ' ->' .. show(pcall(call, ...)) end
        {cases}
        return table.concat(lines, '~')"
    );
    let lua = mlua::Lua::new();
    let stock: mlua::LuaString = lua.load(&source).set_name("=test").eval().unwrap();
    let stock = stock.as_bytes().escape_ascii().to_string();
    let ours = run(&Vm::new(256 << 20), u64::MAX, &source).unwrap();
    assert!(stock.split('~').count() > 1000);
    ours.split('~').zip(stock.split('~')).for_each(|(ours, stock)| assert_eq!(ours, stock));
    assert_eq!(ours.len(), stock.len());
}

#[test]
fn patterns_match_as_in_stock_lua() {
    assert_same_as_stock(
        r"local items = {'a', 'a', 'b', '.', '.', '*', '+', '-', '?', '(', ')', '(', ')', '()', '(.)', '(a*)', '^', '$',
            '%a', '%A', '%d', '%s', '%w', '%p', '%z', '%', '%1', '%2', '%0', '%b()', '%baa', '%b', '%f[%w]', '%f[^a]',
            '%f', '[ab]', '[^a]', '[a-c]', '[]]', '[^]]', '[%a-]', '[a-%]]', '[', ']', '%.', '\0'}
        local letters = {'a', 'a', 'a', 'b', 'c', 'Z', '1', ' ', '(', ')', ']', '-', '^', '\0', '\200'}
        local replacements = {'x', '%0%1', '%2', '%%', 'a%', 7, {a = 'A', b = false, c = {}, [1] = 'one'}, show}
        local function all(subject, pattern)
            local found = ''
            for first, second in string.gmatch(subject, pattern) do found = found .. show(first, second) end
            return found
        end
        for _ = 1, 12000 do
            local subject, pattern, start = join(letters, 8), join(items, 5), pick{1, 1, 2, -2, 0, 20}
            local replacement = pick(replacements)
            try(string.find, subject, pattern, start, pick{false, false, false, true})
            try(string.match, subject, pattern, start)
            try(all, subject, pattern)
            try(function(...) return string.gsub(subject, pattern, replacement, (select(3, ...))) end,
                subject, pattern, pick{99, 99, 1, 0})
        end",
    );
}

#[test]
fn strings_and_numbers_come_out_as_in_stock_lua() {
    assert_same_as_stock(
        r"local values = {0, 1, -1, 2, -3, 65, 2.5, 255, 1e14, 123456789012345, 1e-7, 1/3, '', 'a\0b', '12', 'text\n', true}
        local modifiers = {'-', '0', '+', ' ', '#', '5', '12', '.', '.3'}
        local digits = {'0', '1', '7', 'f', 'z', ' ', '-', '+', '0x', '.', 'e'}
        for _ = 1, 4000 do
            local letter = pick{'d', 'i', 'c', 'o', 'x', 'X', 'e', 'f', 'g', 'G', 'q', 's', '%', 'y'}
            try(string.format, '<%' .. join(modifiers, 2) .. letter .. '>', pick(values))
            try(pick{string.sub, string.byte}, 'hello', pick(values), pick(values))
            try(pick{string.char, string.upper, string.reverse, string.len, tostring}, pick(values))
            try(tonumber, join(digits, 4), pick{10, 10, 2, 16, 36})
        end",
    );
}

#[test]
fn a_stop_holds_through_everything_that_catches_errors() {
    assert_stops(
        Stop::Budget,
        &[
            "pcall(function() while true do end end) return 1",
            "return pcall(pcall, function() while true do end end)",
            "while true do pcall(function() while true do end end) end",
            "xpcall(error, function() while true do end end)",
            "xpcall(function() while true do end end, function() while true do end end)",
            "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
            "while true do coroutine.wrap(function() for _ = 1, 100 do end end)() end",
            "local step = coroutine.wrap(function() while true do coroutine.yield() end end) while true do step() end",
            "load(function() while true do end end) return 1",
            "load(function() return ' ' end) return 1",
            "table.sort({1, 2, 3}, function() while true do end end)",
            "local function again() return again() end again()",
        ],
    );
}

#[test]
fn work_inside_library_calls_is_charged() {
    assert_stops(
        Stop::Budget,
        &[
            "string.find(string.rep('a', 40), string.rep('a*', 20) .. 'b')",
            "string.find(string.rep('a', 1e6), string.rep('a', 1e5) .. 'b', 1, true)",
            "string.gsub(string.rep('(', 1e5), '%b()', '')",
            "table.insert({}, -2^31, 1)",
            "local t = {} for _ = 1, 15 do t = {t, t, t, t, t} end cjson.encode(t)",
            "local t = {} for _ = 1, 15 do t = {t, t, t, t, t} end cmsgpack.pack(t)",
            "cjson.encode_sparse_array(false, 0) cjson.encode({[2^30] = 1})",
        ],
    );
}

#[test]
fn an_order_that_defeats_quicksort_is_charged() {
    // The comparison settles values as late as it can, which yields the worst order for this sort.
    let worst = "local count, order, value, settled, candidate = 6000, {}, {}, 0
        for index = 1, count do order[index], value[index] = index, count end
        table.sort(order, function(a, b)
            if value[a] == count and value[b] == count then
                value[a == candidate and a or b], settled = settled, settled + 1
            end
            candidate = value[a] == count and a or value[b] == count and b or candidate
            return value[a] < value[b]
        end)
        return table.concat(value, ',')";
    let vm = Vm::new(MEMORY);
    let sort_often = |values: &str| {
        run(&vm, 20 * BUDGET, &format!("for _ = 1, 5 do table.sort({{{values}}}) end return 'sorted'"))
    };
    assert_eq!(sort_often(&run(&vm, u64::MAX, worst).unwrap()), Err(Stop::Budget));
    assert_eq!(sort_often(&"3,1,2,".repeat(2000)).as_deref(), Ok("sorted"));
}

#[test]
fn the_watchdog_ends_work_that_the_meter_cannot_see() {
    thread_local!(static NOW: Cell<f64> = const { Cell::new(0.0) });
    let vm = Vm::new(MEMORY);
    let (long_loop, long_source) = ("for _ = 1, 1e5 do end", "--\n".repeat(50_000));
    let compile = || vm.protected(u64::MAX, &mut |stack| _ = stack.compile(long_source.as_bytes(), c"=test"));
    assert!(run(&vm, BUDGET, long_loop).is_ok() && compile().is_ok());

    // A second passes at every look.
    super::watch_scripts(|| NOW.replace(NOW.get() + 1000.0));
    assert_eq!(run(&vm, BUDGET, long_loop), Err(Stop::Budget));
    assert_eq!(compile(), Err(Stop::Budget));
    assert!(run(&vm, 10_000 * BUDGET, long_loop).is_ok(), "a raised budget gets more time");
    assert_eq!(run(&vm, BUDGET, "return 1").as_deref(), Ok("1"));
}

/// Each loop would end well within the budget if only its instructions were counted.
#[test]
fn work_inside_instructions_is_charged() {
    let vm = Vm::new(64 << 20);
    for work in
        ["local _ = text .. 'x'", "local _ = text < other", "local _ = next(sparse)", "collectgarbage()"]
    {
        let source = format!(
            "local text, other, sparse = string.rep('a', 2e6), string.rep('a', 2e6) .. 'b', {{}}
            for i = 1, 1e5 do sparse[i] = i end for i = 1, 1e5 do sparse[i] = nil end
            for _ = 1, 2e4 do {work} end"
        );
        assert_eq!(run(&vm, 10 * BUDGET, &source), Err(Stop::Budget), "{work}");
    }
}

#[test]
fn memory_is_limited_and_given_back() {
    assert_stops(
        Stop::Memory,
        &[
            "local s = 'x' while true do s = s .. s end",
            "local s = 'x' while true do pcall(function() s = s .. s end) end",
            "string.rep('x', 2^30)",
            "local list while true do list = {list} end",
            "local t = {} for i = 1, 1e9 do t[-i] = i end",
        ],
    );
}

#[test]
fn garbage_does_not_count_as_memory() {
    let source = "local kept, more = string.rep('a', 3e6), string.rep('b', 3e6) for i = 1, 2e5 do local _ = {i} end return #kept";
    assert_eq!(run(&Vm::new(MEMORY), 10 * BUDGET, source).as_deref(), Ok("3000000"));
}

#[test]
fn patterns_and_nesting_are_limited() {
    assert_stops(Stop::Pattern, &["pcall(string.find, string.rep('a', 3e5), string.rep('a?', 3e5))"]);
    assert_stops(
        Stop::Nesting,
        &[
            "cmsgpack.unpack(string.rep('\\145', 1e4))",
            "cjson.decode_max_depth(1e6) cjson.decode(string.rep('[', 1e4))",
            "cjson.encode_max_depth(1e6) local t = {} t[1] = t cjson.encode(t)",
        ],
    );
}

/// This also checks the mirrored layout of a thread.
#[test]
fn instructions_are_counted_exactly() {
    let vm = Vm::new(MEMORY);
    // Three loads, the loop's preparation, 5,001 turns and the return.
    assert_eq!(run(&vm, 5006, "for _ = 1, 5000 do end").as_deref(), Ok("nil"));
    assert_eq!(run(&vm, 5005, "for _ = 1, 5000 do end"), Err(Stop::Budget));
}

#[test]
fn the_capacity_of_a_table_is_read_correctly() {
    let vm = Vm::new(MEMORY);
    vm.stack().push_table(5, 3);
    assert_eq!(vm.stack().capacity(-1), 5 + 4);
}
