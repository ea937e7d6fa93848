#![no_main]

const SCRIPT: &str = r#"
local format, data = ARGV[1], ARGV[2]
pcall(struct.size, format)
pcall(struct.pack, format, #data, data, -1, 2^53, data, 0.5)
pcall(struct.unpack, format, data, (data:byte(1) or 0) - 9)
local values = {pcall(struct.unpack, format, data)}
if values[1] then pcall(struct.pack, format, unpack(values, 2)) end
"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (format, data) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').unwrap_or(bytes.len()));
    redstep_fuzz::check_script(SCRIPT, &[format, data]);
});
