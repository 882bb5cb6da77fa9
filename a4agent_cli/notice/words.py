"""Everything that a notification says, in English and Chinese."""

from a4agent_cli.notice.answer_words import ANSWER_WORDS

WORDS = {
    # Kinds
    "success": ("Done", "已完成"),
    "failed": ("Failed", "失败"),
    "timeout": ("Timed out", "超时"),
    "cancelled": ("Cancelled", "已取消"),
    "permission": ("Permission request", "权限申请"),
    "question": ("Question", "问题作答"),
    "plan": ("Plan review", "计划审批"),
    "message": ("Message", "消息"),
    "task": ("Task #{number} · {app}", "任务 #{number} · {app}"),
    "subagent": ("{app} · subagent", "{app} · 子代理"),
    # A gist that is not the whole
    "gist_lines": ("{count} lines, open to read: {start}", "共 {count} 行，请展开阅读：{start}"),
    "gist_characters": (
        "{count} characters, open to read: {start}",
        "共 {count} 个字符，请展开阅读：{start}",
    ),
    "gist_files": ("{count} files, open to read: {start}", "共 {count} 个文件，请展开阅读：{start}"),
    # Files and folders
    "file_edit": ("Edit {path}", "编辑 {path}"),
    "file_write": ("Write {path}", "写入 {path}"),
    "file_delete": ("Delete {path}", "删除 {path}"),
    "new_file": ("new file", "新文件"),
    "replaces_line": ("replaces {count} line", "覆盖原有 {count} 行"),
    "replaces_lines": ("replaces {count} lines", "覆盖原有 {count} 行"),
    "replaces_file": ("replaces the file", "覆盖原有文件"),
    "contents_hidden": ("contents hidden", "内容已隐藏"),
    "in_folder": ("In: {folder}", "目录：{folder}"),
    "outside_project": ("Outside the project, in: {folder}", "在项目之外的目录：{folder}"),
    # What Always Approve grants
    "grants": ("Always Approve allows: {grants}", "始终批准将允许：{grants}"),
    "rule": ("`{subject}` {scope}", "{scope}的 `{subject}`"),
    "tool": ("every use of {subject} {scope}", "{scope}对 {subject} 的所有调用"),
    "edits": ("all edits {scope}", "{scope}的所有编辑"),
    "folder": ("access to {subject} {scope}", "{scope}访问 {subject}"),
    "session": ("in this session", "本会话中"),
    "project": ("in this project", "本项目中"),
    "everywhere": ("in every project", "所有项目中"),
    "unsaid": ("from now on", "今后"),
    # Around the detail
    "reason": ("Why: {reason}", "原因：{reason}"),
    "masked_target": (
        "*** hides what may be a secret, or what this acts on.",
        "*** 隐去的可能是密钥，也可能是操作对象。",
    ),
    "left_out": ("… {count} more characters not shown", "… 另有 {count} 个字符未显示"),
    "part": ("Part {number}/{total}", "第 {number}/{total} 部分"),
    "see_part": ("Read the part sent before this.", "请先阅读此前发送的部分。"),
    "see_parts": ("Read the {total} parts sent before this.", "请先阅读此前发送的 {total} 个部分。"),
    "see_buttons": (
        "More buttons came before this, in the app: {labels}",
        "其余按钮在应用内此前的消息中：{labels}",
    ),
    "more_options": ("More options", "更多选项"),
    "type_at": ("To type: {url}", "输入文字：{url}"),
    **ANSWER_WORDS,
}


class Words:
    def __init__(self, language: str) -> None:
        self._column = 1 if language == "zh" else 0

    def __call__(self, name: str, /, **values: object) -> str:
        return WORDS[name][self._column].format(**values)
