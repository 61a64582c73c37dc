/** The steps that run when a file's tests have ended. Test files share their modules, so setup.ts runs them. */
export const cleanUps = [];
