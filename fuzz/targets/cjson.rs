#![no_main]

const SCRIPT: &str = r#"
local read, value = pcall(cjson.decode, ARGV[1])
if read then
  local written, text = pcall(cjson.encode, value)
  if written and not pcall(cjson.decode, text) then return "unreadable output: " .. text end
end
if cjson.decode(cjson.encode(ARGV[1])) ~= ARGV[1] then return "a string changed" end
"#;

libfuzzer_sys::fuzz_target!(|text: &[u8]| redstep_fuzz::check_script(SCRIPT, &[text]));
