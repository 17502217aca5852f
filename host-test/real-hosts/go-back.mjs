// Does what `/tree` does when the user picks their last prompt.

export default function goBack(api) {
  api.registerCommand("go-back", {
    async handler(_, ctx) {
      const prompt = ctx.sessionManager.getBranch().findLast(({ message }) => message?.role === "user");
      await ctx.navigateTree(prompt.id);
      ctx.ui.notify("Went back.", "info");
    },
  });
}
