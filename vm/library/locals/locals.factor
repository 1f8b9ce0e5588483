! The reader provides the syntax of lexical variables, so this vocabulary has no words.
IN: locals
