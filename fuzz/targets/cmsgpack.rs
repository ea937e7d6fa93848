#![no_main]

const SCRIPT: &str = r#"
local offset = (ARGV[1]:byte(-1) or 0) - 9
pcall(cmsgpack.unpack_one, ARGV[1], offset)
pcall(cmsgpack.unpack_limit, ARGV[1], offset, 1)
local read, value = pcall(cmsgpack.unpack, ARGV[1])
if read then pcall(cmsgpack.unpack, cmsgpack.pack(value)) end
if cmsgpack.unpack(cmsgpack.pack(ARGV[1])) ~= ARGV[1] then return "a string changed" end
"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| redstep_fuzz::check_script(SCRIPT, &[bytes]));
