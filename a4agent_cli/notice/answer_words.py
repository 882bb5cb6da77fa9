"""The words for answering, in English and Chinese: buttons, instructions and hints."""

ANSWER_WORDS = {
    # Buttons
    "approve": ("Approve", "批准"),
    "always": ("Always Approve", "始终批准"),
    "deny": ("Deny", "拒绝"),
    "submit": ("Done", "完成"),
    # Instructions
    "test_title": ("Test", "测试"),
    "test_text": ("Tap either button. Nothing will run.", "点任一按钮即可，不会执行任何操作。"),
    "too_long": (
        "This can't be shown in full here, so only the terminal can approve it.",
        "内容无法在此完整显示，只能在终端批准。",
    ),
    "come_back": ("Come back to the computer to answer.", "请回到电脑前作答。"),
    "come_back_late": (
        "Come back to the computer to answer, unless you already have.",
        "如尚未作答，请回到电脑前。",
    ),
    "pick_several": ("Tap each option you want, then Done.", "点选所需的每个选项，再点“完成”。"),
    "type_answer": ("Type your answer in this topic.", "请在此主题中输入回答。"),
    "expired": ("No answer came in time; the terminal has taken over.", "未及时作答，已交回终端。"),
    "prompt_is_hidden": ("Any input brings the prompt back", "任意输入即可恢复终端提示"),
    # Hints
    "tap_to_approve": (
        "Typed text never approves. Tap Approve, or type a reason to deny.",
        "输入文字不会批准。请点“批准”，或输入理由以拒绝。",
    ),
    "tap_an_option": (
        "That could mean more than one option. Tap the one you want.",
        "含义不唯一，请点选所需选项。",
    ),
    "pick_first": ("Tap at least one option before Done.", "请先点选至少一个选项。"),
    "which": (
        "Not delivered: start your text with the code of what it answers. Waiting: {codes}",
        "未送达：请以对应的代码开头。等待中：{codes}",
    ),
    "gone": (
        "Not delivered: {code} is not waiting for an answer. Start your text with the right code.",
        "未送达：{code} 并未等待作答。请以对应的代码开头。",
    ),
    "nobody": ("Not delivered: nothing is waiting for an answer.", "未送达：当前没有等待作答的内容。"),
    "no_text": ("Not delivered: type your answer after the code.", "未送达：请在代码后输入内容。"),
    "attachment": ("Not delivered: send text of under 4000 bytes.", "未送达：请发送 4000 字节以内的文字。"),
    "replies_off": (
        "Not delivered: replies are off. To allow them, run: a4agent config set reply.enabled true",
        "未送达：回复功能未开启。开启方法：a4agent config set reply.enabled true",
    ),
    "too_early": (
        "Not delivered: it was sent before replies were switched on.",
        "未送达：发送时回复功能尚未开启。",
    ),
    "too_old": (
        "Not delivered: the session could not take it within ten minutes.",
        "未送达：会话未能在十分钟内接收。",
    ),
    "no_daemon": (
        "Not delivered: replies need `a4agent daemon start`.",
        "未送达：请先运行 `a4agent daemon start`。",
    ),
    "undelivered": ("Not delivered: {why}", "未送达：{why}"),
    # On the desktop
    "quota_title": ("Few pushes left today", "今日推送额度将尽"),
    "quota": ("Endings stay off the phone until 00:00 UTC", "UTC 零点前不再推送结束通知"),
}
