import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    outDir: "../src/moorline/server/page",
    emptyOutDir: true,
    chunkSizeWarningLimit: 700,
    reportCompressedSize: false,
    // Older targets have `light-dark()` rewritten, and the theme switch depends on it.
    cssTarget: ["chrome123", "firefox125", "safari17.5"],
  },
});
