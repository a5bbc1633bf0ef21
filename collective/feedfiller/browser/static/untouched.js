// A TinyMCE plugin. TinyMCE rewrites every text that it loads. If nobody has changed the text since,
// this has the form send the original, so that saving neither alters it nor counts as an edit.
tinymce.PluginManager.add("untouched", (editor) => {
  const { form, name, value } = editor.getElement();
  editor.on("init", () => {
    const loaded = editor.getContent();
    form?.addEventListener("formdata", ({ formData }) => {
      if (!editor.removed && editor.getContent() === loaded) formData.set(name, value);
    });
  });
});
