//! ACL and its subcommands.

use super::prelude::*;
use crate::engine::acl::{DEFAULT_USER, Selector, User, has_space};
use crate::engine::table::{self, CATEGORIES, Unresolved};

const GROUP: Group = Group::Server;
const OWN: u32 = NOSCRIPT | ANY_TIME;
const MANAGE: u32 = OWN | ADMIN;

#[rustfmt::skip]
pub(super) static COMMANDS: &[Command] = &[GROUP.container("acl", &[
    GROUP.command("acl|setuser", -3, MANAGE, Sees::Keyspace, set_user).syntax("username [rule [rule ...]]")
        .about("Make or change a user, with rules such as on, >password, ~key:* and +@read.", "创建或修改用户，规则形如 on、>密码、~key:* 和 +@read。"),
    GROUP.command("acl|getuser", 3, MANAGE, Sees::Server, get_user).syntax("username")
        .about("Describe what a user may do.", "查看用户的权限。"),
    GROUP.command("acl|deluser", -3, MANAGE, Sees::Server, delete_users).syntax("username [username ...]")
        .about("Remove users, and close their connections.", "删除用户，并关闭他们的连接。"),
    GROUP.command("acl|list", 2, MANAGE, Sees::Server, list)
        .about("Give the rules of every user.", "列出所有用户的规则。"),
    GROUP.command("acl|users", 2, MANAGE, Sees::Server, |ctx, _| Ok(Reply::array(ctx.engine.acl.users().map(|(name, _)| name))))
        .about("List the names of the users.", "列出所有用户名。"),
    GROUP.command("acl|whoami", 2, OWN, Sees::Keys, |ctx, _| Ok(Reply::bulk(&ctx.connection()?.user)))
        .about("Give this connection's user.", "返回当前连接的用户名。"),
    GROUP.command("acl|cat", -2, OWN, Sees::Keys, categories).syntax("[category]")
        .about("List the categories, or the commands in one.", "列出命令类别，或某个类别里的命令。"),
    GROUP.command("acl|dryrun", -4, MANAGE, Sees::Keyspace, dry_run).syntax("username command [arg [arg ...]]")
        .about("Say whether a user may run a command, without running it.", "检查用户能否执行某条命令，但不真正执行。"),
    GROUP.command("acl|log", -2, MANAGE, Sees::History, log).syntax("[count|RESET]")
        .about("List the latest refusals, or forget them.", "列出最近被拒绝的操作，或清空记录。"),
    GROUP.command("acl|genpass", -2, OWN, Sees::History, generate_password).syntax("[bits]")
        .about("Make up a password from the engine's seed. It is no secret.", "根据引擎的种子生成密码，它并不保密。"),
    GROUP.command("acl|load", 2, MANAGE, Sees::Keys, |_, _| Err(NO_FILE))
        .about("Say that there is no ACL file.", "提示没有 ACL 文件。"),
    GROUP.command("acl|save", 2, MANAGE, Sees::Keys, |_, _| Err(NO_FILE))
        .about("Say that there is no ACL file.", "提示没有 ACL 文件。"),
    GROUP.help("acl|help"),
]).about("Manage users and what they may do.", "管理用户及其权限。")];

const NO_FILE: CommandError = CommandError::new(
    "ERR This Redis instance is not configured to use an ACL file. You may want to specify users via the ACL \
     SETUSER command and then issue a CONFIG REWRITE (assuming you have a Redis configuration file set) in order \
     to store users in the Redis configuration.",
);

fn set_user(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let name = args.next()?;
    if has_space(name) {
        return Err("ERR Usernames can't contain spaces or null characters".into());
    }
    let all_channels = ctx.engine.config.named("acl-pubsub-default") == "allchannels";
    let mut user = ctx.engine.acl.user(name).cloned().unwrap_or_else(|| User::new(all_channels));
    user.apply_rules(args.rest(), all_channels)?;
    ctx.set_user(name, user);
    Ok(Reply::ok())
}

fn get_user(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let Some(user) = ctx.engine.acl.user(args.next()?) else { return Ok(Reply::Nil) };
    let permissions = |selector: &Selector| {
        vec![
            ("commands", Reply::bulk(selector.describe_commands())),
            ("keys", Reply::bulk(selector.describe_keys())),
            ("channels", Reply::bulk(selector.describe_channels())),
        ]
    };
    let mut fields = vec![
        ("flags", Reply::Set(user.flags().map(Reply::bulk).collect())),
        ("passwords", Reply::array(&user.passwords)),
    ];
    fields.extend(permissions(&user.root));
    fields.push(("selectors", Reply::array(user.selectors.iter().map(permissions).map(Reply::fields))));
    Ok(Reply::fields(fields))
}

fn delete_users(ctx: &mut Context, args: Args) -> Result<Reply> {
    if args.rest().contains(&DEFAULT_USER.into()) {
        return Err("ERR The 'default' user cannot be removed".into());
    }
    Ok(args.rest().iter().filter(|name| ctx.remove_user(name)).count().into())
}

fn list(ctx: &mut Context, _: Args) -> Result<Reply> {
    let line =
        |(name, user): (&Bytes, &User)| Reply::bulk([b"user ", &name[..], b" ", &user.describe()].concat());
    Ok(Reply::array(ctx.engine.acl.users().map(line)))
}

fn categories(ctx: &mut Context, args: Args) -> Result<Reply> {
    let Some(asked) = ctx.at_most_one(args)? else { return Ok(Reply::array(CATEGORIES.map(Reply::bulk))) };
    let category = CATEGORIES.iter().find(|name| asked.is(name));
    let category = category.ok_or_else(|| CommandError::quoting("ERR Unknown category '{}'", &[asked]))?;
    let commands = table::all_with_subcommands().filter(|command| command.is_in(category));
    Ok(Reply::array(commands.map(|command| Reply::bulk(command.name))))
}

fn dry_run(ctx: &mut Context, mut args: Args) -> Result<Reply> {
    let (name, argv) = (args.next()?, args.rest());
    let user = ctx.engine.acl.user(name);
    let user = user.ok_or_else(|| CommandError::quoting("ERR User '{}' not found", &[name]))?;
    let command = table::resolve(argv).map_err(|unresolved| match unresolved {
        Unresolved::Unknown(_) => CommandError::quoting("ERR Command '{}' not found", &[&argv[0]]),
        Unresolved::LeftOut(error) => error,
        Unresolved::Arity(command) => CommandError::arity(command.name),
    })?;
    Ok(match user.check(command, argv) {
        Ok(()) => Reply::ok(),
        Err(denial) => Reply::bulk(denial.explain(name, command).text()),
    })
}

fn log(ctx: &mut Context, args: Args) -> Result<Reply> {
    let count = match ctx.at_most_one(args)? {
        Some(word) if word.is("reset") => {
            ctx.engine.acl.log.clear();
            return Ok(Reply::ok());
        }
        Some(count) => to_size(count.integer()?),
        None => 10,
    };
    Ok(ctx.engine.acl.log.describe(count, ctx.now()))
}

fn generate_password(ctx: &mut Context, args: Args) -> Result<Reply> {
    let bits = ctx.at_most_one(args)?.map_or(Ok(256), |bits| bits.integer())?;
    if !(1..=4096).contains(&bits) {
        return Err(
            "ERR ACL GENPASS argument must be the number of bits for the output password, a positive \
                    number up to 4096"
                .into(),
        );
    }
    let digits = (0..(bits + 3) / 4).map(|_| b"0123456789abcdef"[ctx.engine.random.below(16)]);
    Ok(Reply::bulk(digits.collect::<Vec<_>>()))
}
