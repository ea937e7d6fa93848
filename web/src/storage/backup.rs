//! All of one person's work as one text, to take to another browser. `docs/formats.md` describes it.

use redstep_protocol::Text;

use super::scope::{OWN_LESSON, is_personal, items_elsewhere};
use super::work::stamp;
use super::{Storage, WriteError, from_json, to_json, versions};
use crate::host::Host;

const SIGNATURE: &str = "redstep-backup";
const VERSION: u32 = 1;

type Items = Vec<(String, String)>;

/// `None` if there is no work.
pub(crate) async fn export(host: &Host) -> Option<String> {
    // A full storage may have left this tab's own copy newer, so that comes last and wins an import.
    let stored =
        Storage::Browser.keys().into_iter().filter(|key| is_work(key)).map(|key| (Storage::Browser, key));
    let private = Storage::Tab.keys().into_iter().filter(|key| is_run(key)).map(|key| (Storage::Tab, key));
    let mut items = Items::new();
    for (storage, key) in stored.chain(private) {
        let item = storage.read(&key).map(|value| (key, value));
        items.extend(item.filter(|item| !items.contains(item)));
    }
    // Work in other hand-outs travels as earlier versions, so that it replaces nothing.
    for (key, value) in items_elsewhere() {
        if is_run(&key) {
            items.push((format!("spare:{key}"), value));
        } else if key.starts_with("earlier:") || key.starts_with("spare:") {
            items.push((key, value));
        }
    }
    let packed = host.pack(&to_json(&items).filter(|_| !items.is_empty())?).await?;
    Some(format!("{SIGNATURE} {VERSION}\n{packed}\n"))
}

/// Adds a backup's work to what is here, and gives the number of pages that it had work on.
pub(crate) async fn import(host: &Host, text: &str) -> Result<usize, Text> {
    let not_one =
        || text!("This is not a backup from “Export all my work”.", "这不是用“导出我的全部内容”得到的备份。");
    let mut words = text.split_once(SIGNATURE).ok_or_else(not_one)?.1.split_whitespace();
    if words.next().and_then(|version| version.parse::<u32>().ok()).ok_or_else(not_one)? > VERSION {
        return Err(text!(
            "This backup was made by a newer version of Redstep. Update Redstep or reload the page.",
            "这份备份由更新版本的 Redstep 生成。请更新 Redstep 或刷新页面。",
        ));
    }
    let json = host.unpack(&words.collect::<String>()).await;
    let items: Items = json.as_deref().and_then(from_json).ok_or_else(|| {
        text!(
            "This backup is damaged: part of it is missing or has been changed. Nothing was imported.",
            "这份备份已损坏：有一部分缺失或被改动。没有导入任何内容。",
        )
    })?;
    let mut pages = Vec::new();
    for (key, value) in items.iter().filter(|(key, _)| is_work(key)) {
        merge(key, value).map_err(|_| {
            text!(
                "The browser's storage is full or blocked, so not all of the backup was imported. Keep the backup.",
                "浏览器存储空间已满或被禁用，备份没有全部导入。请保留这份备份。",
            )
        })?;
        if is_run(key) && !pages.contains(&key) {
            pages.push(key);
        }
    }
    Ok(pages.len())
}

/// Nothing that is here already is lost.
fn merge(key: &str, value: &str) -> Result<(), WriteError> {
    let Some(present) = Storage::Browser.read(key) else { return Storage::Browser.write(key, value) };
    if present == value {
        Ok(())
    } else if is_run(key) {
        let own = Storage::Tab.read(key).filter(|own| stamp(own) != stamp(&present));
        versions::replace(key, Some(value), own).inspect(|()| Storage::Tab.remove(key))
    } else if key.starts_with(OWN_LESSON) {
        merge(&[key, "-imported"].concat(), value)
    } else if let Some(run_key) = key.strip_prefix("spare:").or(key.strip_prefix("damaged:")) {
        versions::keep(run_key, value)
    } else if key.starts_with("progress:") && value == "done" {
        Storage::Browser.write(key, value)
    } else {
        Ok(())
    }
}

fn is_work(key: &str) -> bool {
    is_personal(key) || key.starts_with(OWN_LESSON)
}

fn is_run(key: &str) -> bool {
    key == "sandbox" || key.starts_with("lesson:") || key.starts_with("link:")
}
