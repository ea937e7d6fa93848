//! A saved run, packed for a URL's fragment. zlib's checksum catches damage.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use redstep_protocol::limits::{LINK_CHARS, SAVED_BYTES};
use redstep_protocol::{Text, text};

use super::{VERSION, check_version};

const COMPRESSION_LEVEL: u8 = 8;

pub(super) fn pack(text: &str) -> Result<String, Text> {
    if text.len() > SAVED_BYTES {
        return Err(too_large());
    }
    let packed = compress_to_vec_zlib(text.as_bytes(), COMPRESSION_LEVEL);
    let link = format!("v{VERSION}-{}", URL_SAFE_NO_PAD.encode(packed));
    if link.len() > LINK_CHARS { Err(too_large()) } else { Ok(link) }
}

pub(super) fn unpack(link: &str) -> Result<String, Text> {
    if link.len() > LINK_CHARS {
        return Err(too_large());
    }
    // Mail and chat programs wrap long links.
    let link: String = link.split_ascii_whitespace().collect();
    let (version, data) = link.strip_prefix('v').and_then(|rest| rest.split_once('-')).ok_or_else(damaged)?;
    check_version(version.parse().map_err(|_| damaged())?)?;
    let packed = URL_SAFE_NO_PAD.decode(data).map_err(|_| damaged())?;
    let text = decompress_to_vec_zlib_with_limit(&packed, SAVED_BYTES)
        .map_err(|error| if error.status == TINFLStatus::HasMoreOutput { too_large() } else { damaged() })?;
    String::from_utf8(text).map_err(|_| damaged())
}

fn damaged() -> Text {
    text!(
        "This link or saved run is damaged: part of it is missing or has been changed. Check that all of it was copied.",
        "这个链接或运行记录已损坏：有一部分缺失或被改动。请检查是否复制完整。",
    )
}

fn too_large() -> Text {
    let megabytes = SAVED_BYTES >> 20;
    text!(
        "This run is too large for a link. Redstep's limit is {LINK_CHARS} characters, or {megabytes} MB unpacked.",
        "这份运行记录太大，无法放进链接。Redstep 的上限是 {LINK_CHARS} 个字符，解压后 {megabytes} MB。",
    )
}
